import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { unlessMissing } from "../notes/errors.js";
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
});

export type RunReport = z.output<typeof runReportSchema>;
export type JobHistory = z.output<typeof historySchema>;

const RUNS_KEPT = 50;
const PROBLEMS_KEPT = 20;

const historyPath = (paths: Paths, job: JobName): string => join(paths.state, "runs", `${job}.json`);

/** A history that cannot be read is an empty one: the job is then due, and running it again is harmless. */
export async function readHistory(paths: Paths, job: JobName): Promise<JobHistory> {
  const text = await unlessMissing(readFile(historyPath(paths, job), "utf8"));
  try {
    return historySchema.parse(JSON.parse(text ?? "{}"));
  } catch {
    return { recent: [] };
  }
}

/** Call it while holding the jobs lock. */
export async function recordRun(paths: Paths, job: JobName, full: RunReport): Promise<void> {
  const history = await readHistory(paths, job);
  const report = { ...full, problems: full.problems.slice(0, PROBLEMS_KEPT) };
  const recent = [report, ...history.recent].slice(0, RUNS_KEPT);
  const outcome = report.error ? { lastFailure: report } : { lastSuccess: report };
  await writeDurably(historyPath(paths, job), JSON.stringify({ ...history, ...outcome, recent }));
}
