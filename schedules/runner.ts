import { finishInterrupted } from "../archive/pending.js";
import type { Indexes } from "../indexers/indexes.js";
import { codeOf, messageOf } from "../notes/errors.js";
import { isLocked, withLock } from "../notes/lock.js";
import { type Run, runId } from "../notes/run.js";
import { type RunReport, recordRun } from "./history.js";
import { JOBS, type JobName } from "./jobs.js";

export interface RunOptions extends Partial<Omit<Run, "id">> {
  /** How long to wait for another run to end. */
  waitMs?: number;
  onWait?(): void;
  onReport?(report: RunReport): void;
}

/** Held for the whole of a run, so that no two overlap, in any process. */
export const JOBS_LOCK = "jobs";
const WAIT_MS = 10 * 60_000;

/** Runs jobs in the order given, each on current indexes. One that fails is reported, and the rest still run. */
export function runJobs(indexes: Indexes, jobs: readonly JobName[], options: RunOptions = {}): Promise<RunReport[]> {
  const { paths } = indexes.settings;
  const work = async (): Promise<RunReport[]> => {
    const reports: RunReport[] = [];
    if (!options.dryRun) await finishInterrupted(paths);
    await indexes.guarded(() => indexes.refresh());
    for (const job of jobs) {
      if (options.signal?.aborted) break;
      const report = await runJob(indexes, job, options);
      // A run for one scope leaves the job as due as it was.
      if (!options.dryRun && !options.scope) await recordRun(paths, job, report);
      if (!options.dryRun) await indexes.guarded(() => indexes.refresh([paths.digests, paths.notes]));
      reports.push(report);
      options.onReport?.(report);
    }
    return reports;
  };
  if (isLocked(paths, JOBS_LOCK)) options.onWait?.();
  return withLock(paths, JOBS_LOCK, work, options.waitMs ?? WAIT_MS);
}

async function runJob(indexes: Indexes, job: JobName, options: RunOptions): Promise<RunReport> {
  const { now = new Date(), dryRun = false, explain = () => {}, scope, signal } = options;
  const id = runId(job);
  const start = { id, job, started: new Date().toISOString(), dryRun };
  try {
    const { counts, problems } = await indexes.guarded(() =>
      JOBS[job](indexes, { id, now, dryRun, explain, scope, signal }),
    );
    return { ...start, finished: new Date().toISOString(), counts, problems };
  } catch (cause) {
    const error = { code: codeOf(cause) ?? "bug", message: messageOf(cause) };
    return { ...start, finished: new Date().toISOString(), counts: {}, problems: [], error };
  }
}
