import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { concurrently } from "../archive/concurrently.js";
import { DAY_MS } from "../notes/dates.js";
import { unlessMissing } from "../notes/errors.js";
import { parseJson } from "../notes/json.js";
import type { Paths } from "../notes/paths.js";
import { scopeSchema } from "../notes/scope.js";
import { writeDurably } from "../notes/write.js";
import { runReportSchema } from "./history.js";
import { JOB_NAMES } from "./jobs.js";

// Runs that were asked for rather than scheduled. Each waits here, as a file, for the worker to give it to `runJobs`.

export const RUN_STATUSES = ["pending", "running", "completed", "failed", "canceled"] as const;

export const queuedRunSchema = z.object({
  id: z.string(),
  status: z.enum(RUN_STATUSES),
  scope: scopeSchema,
  jobs: z.array(z.enum(JOB_NAMES)),
  dryRun: z.boolean(),
  maxTokens: z.int().optional(),
  reflect: z.boolean().optional(),
  labels: z.record(z.string(), z.string()).describe("As given when it was started."),
  created: z.string(),
  started: z.string().optional(),
  finished: z.string().optional(),
  cancelRequested: z.string().optional(),
  reports: z.array(runReportSchema).describe("One for each job that has ended. `revert` takes its id."),
  actions: z.array(z.string()).describe("What the jobs did, or would do, and why: the first 200."),
  error: z.string().optional(),
});

/** `dialect` has work of its own to do after the jobs, as the caller who asked for the run. */
const storedRunSchema = queuedRunSchema.extend({
  followUp: z.object({ dialect: z.string(), caller: z.unknown() }).optional(),
});

export type QueuedRun = z.output<typeof storedRunSchema>;

/** Held by the one process that works through the pending runs. */
export const WORKER_LOCK = "sleep";
export const INTERRUPTED = "Its process ended before it did. What it had done stands; start another run for the rest.";

const KEPT = { runs: 200, days: 30 };

const folderOf = ({ state }: Paths): string => join(state, "sleeps");
const runPath = (paths: Paths, id: string): string => join(folderOf(paths), `${id}.json`);
/** Apart from the run's file, so that each file has one writer. */
const cancelPath = (paths: Paths, id: string): string => join(folderOf(paths), `${id}.cancel`);

export const isOver = ({ status }: QueuedRun): boolean => status !== "pending" && status !== "running";

export async function saveRun(paths: Paths, run: QueuedRun): Promise<void> {
  await writeDurably(runPath(paths, run.id), JSON.stringify(run));
}

export async function requestCancel(paths: Paths, id: string): Promise<void> {
  await writeDurably(cancelPath(paths, id), new Date().toISOString());
}

export function cancelRequested(paths: Paths, id: string): Promise<string | undefined> {
  return unlessMissing(readFile(cancelPath(paths, id), "utf8"));
}

/** Undefined for an id that names no run, or a file that holds none. */
export async function readRun(paths: Paths, id: string): Promise<QueuedRun | undefined> {
  const text = z.uuid().safeParse(id).success ? await unlessMissing(readFile(runPath(paths, id), "utf8")) : undefined;
  const run = storedRunSchema.safeParse(parseJson(text ?? "")).data;
  const canceled = run && !isOver(run) && (await cancelRequested(paths, id));
  if (!run || !canceled) return run;
  return {
    ...run,
    cancelRequested: canceled,
    ...(run.status === "pending" && { status: "canceled", finished: canceled }),
  };
}

/** Newest first. */
export async function readRuns(paths: Paths): Promise<QueuedRun[]> {
  const names = (await unlessMissing(readdir(folderOf(paths)))) ?? [];
  const runs = await concurrently(names, (name) => readRun(paths, name.replace(/\.json$/, "")));
  return runs.filter((run) => run !== undefined).sort((a, b) => b.created.localeCompare(a.created));
}

/** Drops the ended runs past the newest `keep`, and those that are old. */
export async function pruneRuns(paths: Paths, keep: number = KEPT.runs): Promise<void> {
  const oldest = new Date(Date.now() - KEPT.days * DAY_MS).toISOString();
  const ended = (await readRuns(paths)).filter(isOver);
  for (const { id } of ended.filter(({ created }, place) => place >= keep || created < oldest)) {
    for (const path of [runPath(paths, id), cancelPath(paths, id)]) await rm(path, { force: true });
  }
}
