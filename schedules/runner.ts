import { finishInterrupted } from "../archive/pending.js";
import type { Indexes } from "../indexers/indexes.js";
import { codeOf, messageOf } from "../notes/errors.js";
import { isLocked, withLock } from "../notes/lock.js";
import { type Run, runId } from "../notes/run.js";
import { lockOf, type RunReport, recordRun, recordStart } from "./history.js";
import { JOB_GROUPS, JOBS, type JobName } from "./jobs.js";

export interface RunOptions extends Partial<Omit<Run, "id">> {
  /** How long to wait for another run to end. */
  waitMs?: number;
  onWait?(): void;
  onReport?(report: RunReport): void;
}

/** Held while jobs change notes, so that no two such runs overlap, in any process. */
export const JOBS_LOCK = "jobs";
/** Held by the one scheduler service. */
export const SCHEDULER_LOCK = "scheduler";
const WAIT_MS = 10 * 60_000;

/**
 * Runs jobs in the order given, each on current indexes, and the archive last. One that fails is reported, and the rest
 * still run. The archive job holds no lock that the others need, since its mount may hang.
 */
export async function runJobs(
  indexes: Indexes,
  jobs: readonly JobName[],
  options: RunOptions = {},
): Promise<RunReport[]> {
  const { paths } = indexes.settings;
  const reports: RunReport[] = [];
  const waitFor = <T>(lock: string, action: () => Promise<T>): Promise<T> => {
    if (isLocked(paths, lock)) options.onWait?.();
    return withLock(paths, lock, action, options.waitMs ?? WAIT_MS, options.signal);
  };
  const runEach = async (group: readonly JobName[]): Promise<void> => {
    for (const [place, job] of group.entries()) {
      if (options.signal?.aborted) break;
      const report = await waitFor(lockOf(job), () => runJob(indexes, job, place === 0, options));
      reports.push(report);
      options.onReport?.(report);
    }
  };
  const onNotes = jobs.filter((job) => JOB_GROUPS.notes.includes(job));
  if (onNotes.length > 0) await waitFor(JOBS_LOCK, () => runEach(onNotes));
  await runEach(jobs.filter((job) => JOB_GROUPS.archive.includes(job)));
  return reports;
}

async function runJob(indexes: Indexes, job: JobName, isFirst: boolean, options: RunOptions): Promise<RunReport> {
  const { now = new Date(), dryRun = false, explain = () => {}, scope, signal, progress } = options;
  const { paths } = indexes.settings;
  const start = { id: runId(job), job, started: new Date().toISOString(), dryRun };
  const changesNotes = JOB_GROUPS.notes.includes(job);
  async function work(): Promise<Pick<RunReport, "counts" | "problems">> {
    if (isFirst && !dryRun) await finishInterrupted(paths);
    if (isFirst && changesNotes) await indexes.refresh();
    const { seq } = indexes.metadata.head();
    let wasIdle = false;
    try {
      const { counts, problems } = await JOBS[job](indexes, {
        id: start.id,
        now,
        dryRun,
        explain,
        scope,
        signal,
        progress,
      });
      wasIdle = problems.length === 0 && indexes.metadata.head().seq === seq;
      return { counts, problems };
    } finally {
      // Looking at every note again is most of what a job with nothing to do would cost.
      if (changesNotes && !dryRun) await indexes.refresh(wasIdle ? [] : [paths.digests, paths.notes]);
    }
  }

  // A run for one scope leaves the job as due as it was.
  const isRecorded = !dryRun && !scope;
  if (isRecorded) await recordStart(paths, job, start);
  const outcome = await indexes.guarded(work).catch((cause: unknown) => ({
    counts: {},
    problems: [],
    error: { code: codeOf(cause) ?? "bug", message: messageOf(cause) },
  }));
  const report = { ...start, finished: new Date().toISOString(), ...outcome };
  if (isRecorded) await recordRun(paths, job, report);
  return report;
}
