import { join } from "node:path";
import { DAY_MS, dayOf } from "../../notes/dates.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import type { Paths } from "../../notes/paths.js";
import { STAGES, type Turn } from "./story.js";

export interface SampleSession {
  id: string;
  project: string;
  turns: Turn[];
}

interface SampleStage {
  now: Date;
  /** Notes and transcripts, by path. */
  files: Record<string, string>;
  sessions: SampleSession[];
}

/** The sample, in stages that each end with a run of the jobs at `now`. */
export function sampleStages(paths: Paths, today: Date): SampleStage[] {
  const ago = (days: number): Date => new Date(today.getTime() - days * DAY_MS);
  const createdOf = (name: string): string => dayOf(ago(STAGES.find(({ notes }) => name in notes)?.daysAgo ?? 0));
  return STAGES.map(({ daysAgo, notes, sessions }) => {
    const now = ago(daysAgo);
    const written = Object.entries(notes).map(([name, [fields, body]]) => [
      join(paths.notes, name),
      renderNote({ created: createdOf(name), ...fields }, body),
    ]);
    const named = sessions.map(([project, turns], nth) => ({ id: `${daysAgo}d${nth}-sample`, project, turns }));
    const recorded = named.map(({ id, project, turns }) => [
      join(paths.claude, "projects", project, `${id}.jsonl`),
      transcriptOf(id, join(paths.home, "work", project), turns, now),
    ]);
    return { now, files: Object.fromEntries([...written, ...recorded]), sessions: named };
  });
}

/** In Claude Code's format. */
function transcriptOf(sessionId: string, cwd: string, turns: Turn[], end: Date): string {
  const messages = turns.flatMap((turn, id): { role: string; content: unknown }[] => {
    if (turn[0] !== "run") return [{ role: turn[0], content: [{ type: "text", text: turn[1] }] }];
    const [, command, content, failed = false] = turn;
    return [
      { role: "assistant", content: [{ type: "tool_use", id: `call-${id}`, name: "Bash", input: { command } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: `call-${id}`, content, is_error: failed }] },
    ];
  });
  const records = messages.map((message, nth) => {
    const timestamp = new Date(end.getTime() - (120 - nth) * 60_000).toISOString();
    const links = { uuid: `${sessionId}-${nth}`, parentUuid: nth > 0 ? `${sessionId}-${nth - 1}` : null };
    return JSON.stringify({ type: message.role, ...links, sessionId, cwd, timestamp, message });
  });
  return `${records.join("\n")}\n`;
}
