import cron from "node-cron";
import type { Settings } from "../notes/settings/load.js";
import { JOB_GROUPS, JOB_NAMES, type JobName } from "./jobs.js";
import { dueJobs, slotsOf } from "./timetable.js";

export interface SchedulerOptions {
  /** Runs the jobs in the order given. It is called for the archive apart, even while the others run. */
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
  let isStopped = false;
  const runDue = async (group: readonly JobName[]): Promise<void> => {
    const due = isStopped ? [] : (await dueJobs(settings, new Date())).filter((job) => group.includes(job));
    if (due.length > 0) await run(due);
  };
  const notes = coalesced(() => runDue(JOB_GROUPS.notes).catch(onError));
  const archive = coalesced(() => runDue(JOB_GROUPS.archive).catch(onError));
  // The archive goes second, so that it takes in what the others have just written.
  const wake = (): void => void notes().then(archive);

  // An expression that only croner reads is still served, within a minute, by the catch-up.
  const expressions = JOB_NAMES.flatMap((job) => slotsOf(settings, job)?.getPattern() ?? []).filter(cron.validate);
  const tasks = expressions.map((expression) =>
    cron.schedule(expression, wake, { missedExecutionTolerance: CATCH_UP_MS }),
  );
  const timers = [setTimeout(wake, firstDelayMs), setInterval(wake, CATCH_UP_MS)];
  return async () => {
    isStopped = true;
    for (const timer of timers) clearTimeout(timer);
    await Promise.all([...tasks.map((task) => task.destroy()), notes(), archive()]);
  };
}

/** Runs `action` after its earlier runs have ended. Calls that arrive while one is waiting share that one. */
function coalesced(action: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isWaiting = false;
  return () => {
    if (isWaiting) return last;
    isWaiting = true;
    last = last.then(() => {
      isWaiting = false;
      return action();
    });
    return last;
  };
}
