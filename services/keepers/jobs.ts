import { spawn } from "node:child_process";
import { once } from "node:events";
import { withLock } from "../../notes/lock.js";
import type { Paths } from "../../notes/paths.js";
import { runId } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { oneLine } from "../../notes/text.js";
import { lockOf, type RunReport, readHistory, recordRun } from "../../schedules/history.js";
import type { JobName } from "../../schedules/jobs.js";
import { SCHEDULER_LOCK } from "../../schedules/runner.js";
import { startScheduler } from "../../schedules/scheduler.js";
import { BIN } from "../install.js";
import { asOwner, type TaskContext } from "../repeat.js";

const STDERR_CHARS = 600;

/** Runs the jobs on schedule, in a child process: a hung mount or a large transcript then costs the services nothing. */
export function keepJobs(settings: Settings, task: TaskContext): Promise<void> {
  const { signal, log } = task;
  return asOwner(task, settings.paths, SCHEDULER_LOCK, async () => {
    const stop = startScheduler(settings, { run: (jobs) => runInChild(settings, jobs, task), onError: log.error });
    await once(signal, "abort");
    await stop();
  });
}

export async function runInChild(
  { paths, env }: Settings,
  jobs: JobName[],
  { signal, log }: TaskContext,
): Promise<void> {
  const since = new Date().toISOString();
  const before = await latestRuns(paths, jobs);
  const child = spawn(process.execPath, [BIN, "run", ...jobs, "--no-embed"], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
    signal,
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(0, STDERR_CHARS);
  });
  const [exitCode, killer] = await once(child, "close").catch((error) => (signal.aborted ? [] : Promise.reject(error)));
  if (signal.aborted) return;

  const reports = (await latestRuns(paths, jobs)).filter(({ id }) => !before.some((earlier) => earlier.id === id));
  if (reports.length === 0) {
    const reason = oneLine(stderr).replace(/^stillroom: /, "") || `its process ended with ${killer ?? exitCode}.`;
    for (const job of jobs) reports.push(await recordNoStart(paths, job, since, reason));
  }
  for (const { job, id: run, error, counts, problems } of reports) {
    if (error) log.warn(`The ${job} job failed: ${error.message}`, { job, run });
    else log.info(`The ${job} job ran.`, { job, run, counts, problems: problems.length });
  }
}

async function latestRuns(paths: Paths, jobs: readonly JobName[]): Promise<RunReport[]> {
  const histories = await Promise.all(jobs.map((job) => readHistory(paths, job)));
  return histories.flatMap(({ recent }) => recent.slice(0, 1));
}

/** A process that fails before its first job, as on a mistaken setting, cannot record that itself. */
async function recordNoStart(paths: Paths, job: JobName, started: string, reason: string): Promise<RunReport> {
  const error = { code: "not_started", message: `It could not start: ${reason}` };
  const finished = new Date().toISOString();
  const report = { id: runId(job), job, started, finished, dryRun: false, counts: {}, problems: [], error };
  await withLock(paths, lockOf(job), () => recordRun(paths, job, report));
  return report;
}
