import { spawn } from "node:child_process";
import { once } from "node:events";
import { SCHEDULER_LOCK } from "../../memory/status.js";
import type { Settings } from "../../notes/settings/load.js";
import { readHistory } from "../../schedules/history.js";
import type { JobName } from "../../schedules/jobs.js";
import { startScheduler } from "../../schedules/scheduler.js";
import { BIN } from "../install.js";
import { asOwner, type TaskContext } from "../repeat.js";

/** Runs the jobs on schedule, in a child process: a hung mount or a large transcript then costs the services nothing. */
export function keepJobs(settings: Settings, task: TaskContext): Promise<void> {
  const { signal, log } = task;
  const run = async (jobs: JobName[]): Promise<void> => {
    const since = new Date().toISOString();
    const child = spawn(process.execPath, [BIN, "run", ...jobs, "--no-embed"], {
      env: settings.env,
      stdio: "ignore",
      signal,
    });
    const [exitCode] = await once(child, "close").catch((error) => (signal.aborted ? [] : Promise.reject(error)));
    for (const job of signal.aborted ? [] : jobs) {
      const [report] = (await readHistory(settings.paths, job)).recent;
      if (!report || report.started < since)
        log.warn(`The ${job} job did not finish. \`stillroom run ${job}\` shows why.`, { job, exitCode });
      else if (report.error) log.warn(`The ${job} job failed: ${report.error.message}`, { job, run: report.id });
      else
        log.info(`The ${job} job ran.`, {
          job,
          run: report.id,
          counts: report.counts,
          problems: report.problems.length,
        });
    }
  };
  return asOwner(task, settings.paths, SCHEDULER_LOCK, async () => {
    const stop = startScheduler(settings, { run, onError: log.error });
    await once(signal, "abort");
    await stop();
  });
}
