import cron from "node-cron";
import type { Settings } from "../notes/settings/load.js";
import { JOB_NAMES, type JobName } from "./jobs.js";
import { dueJobs, slotsOf } from "./timetable.js";

export interface SchedulerOptions {
  /** Runs the jobs in the order given. */
  run(jobs: JobName[]): Promise<void>;
  onError(error: unknown): void;
  /** Before the first look for missed slots, so that the services start on a quiet machine. */
  firstDelayMs?: number;
}

/** node-cron says nothing of slots that pass during sleep or downtime, so those are looked for this often. */
const CATCH_UP_MS = 60_000;

/** Runs each job at its slots, and catches up on those it missed. Returns the function that stops it. */
export function startScheduler(
  settings: Settings,
  { run, onError, firstDelayMs = 3000 }: SchedulerOptions,
): () => Promise<void> {
  let queue = Promise.resolve();
  let isWaiting = false;
  let isStopped = false;
  const wake = (): void => {
    if (isWaiting) return;
    isWaiting = true;
    queue = queue
      .then(async () => {
        isWaiting = false;
        const due = isStopped ? [] : await dueJobs(settings, new Date());
        if (due.length > 0) await run(due);
      })
      .catch(onError);
  };

  // An expression that only croner reads is still served, within a minute, by the catch-up.
  const expressions = JOB_NAMES.flatMap((job) => slotsOf(settings, job)?.getPattern() ?? []).filter(cron.validate);
  const tasks = expressions.map((expression) =>
    cron.schedule(expression, wake, { missedExecutionTolerance: CATCH_UP_MS }),
  );
  const timers = [setTimeout(wake, firstDelayMs), setInterval(wake, CATCH_UP_MS)];
  return async () => {
    isStopped = true;
    for (const timer of timers) clearTimeout(timer);
    await Promise.all([...tasks.map((task) => task.destroy()), queue]);
  };
}
