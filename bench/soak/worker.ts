// One process of the soak. It works until it is killed, and reports each finished step as a line of JSON.
import { mkdirSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { applyChanges, type Change } from "../../archive/editor.js";
import { openIndexes } from "../../indexers/indexes.js";
import { DAY_MS } from "../../notes/dates.js";
import { loadSettings } from "../../notes/settings/load.js";
import { sha256 } from "../../notes/text.js";

/** A write that `applyChanges` has returned from. */
export interface Acknowledged {
  path: string;
  revision: number;
  sha: string;
}

export type Report = { done: string; writes?: Acknowledged[] } | { failed: string };

const [role, name] = process.argv.slice(2);
const settings = loadSettings(process.env);
const indexes = openIndexes(settings);
const report = (line: Report): unknown => writeSync(1, `${JSON.stringify(line)}\n`);
const below = (limit: number): number => Math.floor(Math.random() * limit);

const written: Acknowledged[] = [];

/** Rewrites one of its notes, or adds up to three. One new note in eight is due to expire. */
async function write(): Promise<void> {
  const old = Math.random() < 0.6 ? written[below(written.length)] : undefined;
  const fresh = (offset: number): string => join(settings.paths.notes, `${name}/${written.length + offset}.md`);
  const paths = old ? [old.path] : Array.from({ length: 1 + below(3) }, (_, offset) => fresh(offset));
  const revision = (old?.revision ?? 0) + 1;
  const changes = paths.map((path): Change & { content: string } => {
    const expires = !old && below(8) === 0 ? "2020-01-01" : "never";
    const content = `---\nexpires: ${expires}\n---\nRevision ${revision} of walrus ${sha256(path).slice(0, 12)}.\n`;
    return { path, before: old?.sha ?? null, content };
  });
  const outcomes = await applyChanges(settings, changes, { actor: "soak" });
  const writes = changes
    .filter((_, index) => outcomes[index] === "done")
    .map(({ path, content }) => ({ path, revision, sha: sha256(content) }));
  report({ done: "write", writes });
  if (old) Object.assign(old, writes[0]);
  else written.push(...writes);
  await indexes.guarded(() => indexes.refresh(paths));
  await sleep(below(200));
}

/** Runs every job, as if weeks on so that notes are old enough to distil, with a new session to digest. */
async function runAll(): Promise<void> {
  const { runJobs } = await import("../../schedules/runner.js");
  const { JOB_NAMES } = await import("../../schedules/jobs.js");
  const id = `${name}-${Date.now()}`;
  const folder = join(settings.paths.claude, "projects/soak");
  const content = `We decided to run service${id.replace(/\D/g, "")} on port ${below(9000)}, because the proxy expects it.`;
  const record = { type: "user", uuid: id, sessionId: id, cwd: `/srv/app${below(9)}`, timestamp: new Date() };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${id}.jsonl`), `${JSON.stringify({ ...record, message: { role: "user", content } })}\n`);
  // Starting anywhere gives the last job as many kills as the first.
  await runJobs(indexes, JOB_NAMES.slice(below(JOB_NAMES.length)), {
    now: new Date(Date.now() + 21 * DAY_MS),
    onReport({ job, error, problems }) {
      const failed = error?.message ?? problems[0];
      report(failed ? { failed: `${job}: ${failed}` } : { done: job });
    },
  });
}

async function query(): Promise<void> {
  const { search } = await import("../../recall/search.js");
  await indexes.guarded(() => search(indexes, `walrus revision ${below(5)}`, { mode: "keyword" }));
  report({ done: "query" });
  await sleep(100);
}

const step = role === "writer" ? write : role === "jobs" ? runAll : query;
report({ done: "start" });
for (;;) await step();
