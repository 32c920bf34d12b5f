// What a process of the soak does.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER } from "../../access/caller.js";
import { type Indexes, withIndexes } from "../../indexers/indexes.js";
import { purge } from "../../memory/archive/purge.js";
import { revert } from "../../memory/audit/revert.js";
import { perform } from "../../memory/operation.js";
import { remember } from "../../memory/remember.js";
import { importLines } from "../../memory/transfer/import.js";
import { update } from "../../memory/update.js";
import { DAY_MS } from "../../notes/dates.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { loadSettings } from "../../notes/settings/load.js";
import type { JobName } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import type { Reply, Task } from "./life.js";

export function work(home: string, tasks: readonly Task[], acknowledge: (reply: Reply) => void): Promise<void> {
  return withIndexes(loadSettings({ HOME: home }), async (indexes) => {
    for (const task of tasks) acknowledge(await attempt(indexes, task));
  });
}

async function attempt(indexes: Indexes, task: Task): Promise<Reply> {
  const { metadata } = indexes;
  const session = { indexes, caller: OWNER };
  // A command with no service behind it first looks for what a killed process left unindexed.
  if ("id" in task) await indexes.refresh();
  switch (task.kind) {
    case "remember":
      return { id: (await perform(remember, session, task)).id };
    case "correct": {
      const { id, text, tier } = task;
      await perform(update, session, { id, text, tier });
      return {};
    }
    case "import": {
      const note = {
        type: "note",
        folder: "working",
        path: `${task.id}.md`,
        text: `---\nid: ${task.id}\n---\n${task.text}\n`,
      };
      const { imported } = await perform(importLines, session, { lines: [JSON.stringify(note)] });
      if (imported !== 1) throw new Error(`${task.id} was not imported.`);
      return { id: task.id };
    }
    case "undo": {
      const corrections = metadata
        .events({ note: task.id, event: "write" })
        .filter(({ before, after }) => before && after);
      const id = corrections.at(-1)?.id;
      if (id) await perform(revert, session, { id });
      const text = readFileSync(metadata.byKey(task.id)?.path ?? task.id, "utf8");
      return { text: text.slice(readFrontmatter(text).bodyStart).trim() };
    }
    case "purge":
      await purge(indexes, { note: task.id, confirmed: true }, { actor: "soak" });
      return {};
    case "undo a run": {
      const { run } =
        metadata.events({ event: "write" }).findLast(({ actor }) => actor === "promote" || actor === "distil") ?? {};
      if (run) await perform(revert, session, { run });
      return {};
    }
    case "digest":
      addTranscript(indexes, task.session);
      return runJob(indexes, task.kind);
    default:
      return runJob(indexes, task.kind);
  }
}

/** As if weeks on, so that notes are old enough to distil. */
async function runJob(indexes: Indexes, job: JobName): Promise<Reply> {
  const [report] = await runJobs(indexes, [job], { now: new Date(Date.now() + 21 * DAY_MS) });
  // A job is right to back off from a note that the other process has just edited.
  const failure = report?.error?.message ?? report?.problems.find((problem) => !problem.includes("changed meanwhile"));
  if (failure) throw new Error(`${job}: ${failure}`);
  return {};
}

function addTranscript({ settings }: Indexes, id: string): void {
  const folder = join(settings.paths.claude, "projects/soak");
  const content = `From now on, always deploy ${id} with pnpm, never with npm.`;
  const record = { type: "user", uuid: id, sessionId: id, cwd: "/srv/app", timestamp: new Date(), entrypoint: "cli" };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, id), `${JSON.stringify({ ...record, message: { role: "user", content } })}\n`);
  renameSync(join(folder, id), join(folder, `${id}.jsonl`));
}
