import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { unlessMissing } from "../notes/errors.js";
import { parseJson } from "../notes/json.js";
import { isLocked } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { writeDurably } from "../notes/write.js";
import type { JobName } from "./jobs.js";

export const runReportSchema = z.object({
  id: z.string().describe("What `stillroom undo` takes."),
  job: z.string(),
  started: z.string(),
  finished: z.string(),
  dryRun: z.boolean(),
  counts: z.record(z.string(), z.number()),
  problems: z.array(z.string()).describe("What the run could not do. It did the rest."),
  error: z.object({ code: z.string(), message: z.string() }).optional().describe("Why the run stopped short."),
});

const historySchema = z.object({
  lastSuccess: runReportSchema.optional(),
  lastFailure: runReportSchema.optional(),
  /** Newest first. */
  recent: z.array(runReportSchema).default([]),
  /** Written before a run starts, so that one that is killed leaves a trace. */
  running: runReportSchema.pick({ id: true, started: true }).optional(),
});

export type RunReport = z.output<typeof runReportSchema>;
export type JobHistory = z.output<typeof historySchema>;

const RUNS_KEPT = 50;
const PROBLEMS_KEPT = 20;

const historyPath = (paths: Paths, job: JobName): string => join(paths.state, "runs", `${job}.json`);

/** Held while the job runs, and by whoever writes its history. */
export const lockOf = (job: JobName): string => `job-${job}`;

/** A run whose process is gone counts as a failure. */
export async function readHistory(paths: Paths, job: JobName): Promise<JobHistory> {
  const history = await readStored(paths, job);
  if (!history.running || isLocked(paths, lockOf(job))) return history;
  // The run may have ended between the first reading and the look at its lock.
  const again = await readStored(paths, job);
  return again.running?.id === history.running.id ? withKilledRun(job, again) : again;
}

/** Call it, and `recordRun`, while holding the job's lock. */
export async function recordStart(
  paths: Paths,
  job: JobName,
  { id, started }: Pick<RunReport, "id" | "started">,
): Promise<void> {
  const history = withKilledRun(job, await readStored(paths, job));
  await writeDurably(historyPath(paths, job), JSON.stringify({ ...history, running: { id, started } }));
}

export async function recordRun(paths: Paths, job: JobName, report: RunReport): Promise<void> {
  await writeDurably(historyPath(paths, job), JSON.stringify(withRun(await readStored(paths, job), report)));
}

/** A history that cannot be read is an empty one: the job is then due, and running it again is harmless. */
async function readStored(paths: Paths, job: JobName): Promise<JobHistory> {
  const text = await unlessMissing(readFile(historyPath(paths, job), "utf8"));
  return historySchema.safeParse(parseJson(text ?? "{}")).data ?? { recent: [] };
}

function withRun(history: JobHistory, full: RunReport): JobHistory {
  const report = { ...full, problems: full.problems.slice(0, PROBLEMS_KEPT) };
  const recent = [report, ...history.recent].slice(0, RUNS_KEPT);
  const outcome = report.error ? { lastFailure: report } : { lastSuccess: report };
  return { ...history, ...outcome, recent, running: undefined };
}

function withKilledRun(job: JobName, history: JobHistory): JobHistory {
  if (!history.running) return history;
  const { id, started } = history.running;
  const error = {
    code: "killed",
    message: "Its process ended before it was done: it was stopped, or ran out of memory.",
  };
  return withRun(history, { id, job, started, finished: started, dryRun: false, counts: {}, problems: [], error });
}
