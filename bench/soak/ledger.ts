import { sha256 } from "../../notes/text.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import type { Life, Reply, Task } from "./life.js";

/** What must be true of one memory that Stillroom acknowledged. */
export interface Promised {
  /** A word that is in each of its texts, and in no other memory's. */
  mark: string;
  /** What it may say now: the last acknowledged text, or one from a later write that was killed. */
  mayHold: Set<string>;
  /** Every acknowledged text. Each must be in the archive. */
  acknowledged: Set<string>;
  /** Every text that it may ever have had. */
  tried: Set<string>;
  /** It is due to expire, so no task is given for it but a purge. */
  isExpiring: boolean;
  purge?: "begun" | "acknowledged";
}

/** More than any life gets through. */
const TASKS_IN_LIFE = 60;
/** By a life's first task: more writes than that makes, so that it is killed at any point and sometimes ends. */
const MOST_WRITES: Partial<Record<Task["kind"], number>> = { archive: 300, purge: 110 };
const USUAL_MOST_WRITES = 60;

/** Plans each life from a seed, and keeps what the lives have promised. It shares no code with what it checks. */
export class Ledger {
  readonly memories = new Map<string, Promised>();
  /** Those whose digest was acknowledged. */
  readonly sessions: string[] = [];
  #draws = 0;

  constructor(readonly seed: string) {}

  planLife(lane: "edits" | "jobs"): Life {
    const free = [...this.memories].filter(([, { purge }]) => purge !== "acknowledged");
    const next = (): Task => (lane === "jobs" ? this.#job() : this.#edit(free));
    const first = next();
    const killAt = 1 + this.#below(MOST_WRITES[first.kind] ?? USUAL_MOST_WRITES);
    return { tasks: [first, ...Array.from({ length: TASKS_IN_LIFE - 1 }, next)], killAt };
  }

  /** The task after the last reply is the one that was killed. It may or may not have taken effect. */
  record({ tasks }: Life, replies: readonly Reply[]): void {
    for (const [place, task] of tasks.slice(0, replies.length + 1).entries()) {
      const reply = replies[place];
      if (task.kind === "digest" && reply) this.sessions.push(task.session);
      if ((task.kind === "remember" || task.kind === "import") && reply?.id) this.#create(reply.id, task);
      const memory = "id" in task ? this.memories.get(task.id) : undefined;
      if (!memory) continue;
      if (task.kind === "purge") memory.purge = reply ? "acknowledged" : "begun";
      if (task.kind === "correct") memory.tried.add(task.text);
      const text = task.kind === "correct" ? task.text : reply?.text;
      if (reply && text) {
        memory.mayHold = new Set([text]);
        memory.acknowledged.add(text);
      } else if (text) memory.mayHold.add(text);
      else if (!reply && task.kind === "undo") memory.mayHold = new Set(memory.tried);
    }
  }

  #create(id: string, task: { text: string; expires?: string }): void {
    const only = (): Set<string> => new Set([task.text]);
    const mark = /zq[a-z]+/.exec(task.text)?.[0] ?? "";
    this.memories.set(id, {
      mark,
      mayHold: only(),
      acknowledged: only(),
      tried: only(),
      isExpiring: task.expires !== undefined,
    });
  }

  /** Takes its memory out of `free`, so that no task of a life depends on how another ended. */
  #edit(free: [string, Promised][]): Task {
    const kind = (["remember", "import", "correct", "correct", "undo", "purge"] as const)[this.#below(6)];
    const [[id, memory] = []] =
      kind === "remember" || kind === "import" ? [] : free.splice(this.#below(free.length), 1);
    if (id && memory) {
      if (kind === "purge" || memory.purge || memory.isExpiring) return { kind: "purge", id };
      if (kind === "undo" && memory.tried.size > 1) return { kind, id };
      const tier = ([undefined, undefined, "session", "working"] as const)[this.#below(4)];
      return { kind: "correct", id, text: this.#text(memory.mark), tier };
    }
    const text = this.#text(`zq${this.#word()}`);
    if (kind === "import") return { kind, id: `note-${this.#word()}`, text };
    return { kind: "remember", text, expires: this.#below(6) === 0 ? "2020-01-01" : undefined };
  }

  #job(): Task {
    const kind =
      [...JOB_NAMES, "archive" as const, "undo a run" as const][this.#below(JOB_NAMES.length + 2)] ?? "archive";
    return kind === "digest" ? { kind, session: this.#word() } : { kind };
  }

  /** Long enough to be named for its first words, so that a correction renames the file. The mark is past those. */
  #text(mark: string): string {
    const filler = Array.from({ length: 12 }, () => this.#word()).join(" ");
    return `${filler} ${mark}`;
  }

  /** Of syllables that spell no hint of a credential, near which redaction would mask a made-up word. */
  #word(): string {
    return Array.from({ length: 5 }, () => `${"bdfmnrt"[this.#below(7)]}${"aeiou"[this.#below(5)]}`).join("");
  }

  #below(limit: number): number {
    return Number.parseInt(sha256(`${this.seed} ${this.#draws++}`).slice(0, 8), 16) % Math.max(1, limit);
  }
}
