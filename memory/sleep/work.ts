import { setTimeout as pause } from "node:timers/promises";
import { withIndexes } from "../../indexers/indexes.js";
import { messageOf } from "../../notes/errors.js";
import { isLocked, withLock } from "../../notes/lock.js";
import type { Settings } from "../../notes/settings/load.js";
import { shorten } from "../../notes/text.js";
import { JOBS_LOCK, runJobs } from "../../schedules/runner.js";
import { cancelRequested, INTERRUPTED, pruneRuns, readRuns, SLEEP_LOCK, type SleepRun, saveRun } from "./runs.js";

const MAX_ACTIONS = 200;
const ACTION_CHARS = 400;
const MAX_PROBLEMS = 20;
const CANCEL_CHECK_MS = 100;
/** A reader holds the lock for an instant, to see whether anyone is at work. */
const LOCK_WAIT_MS = 1000;

/** Works through the pending runs, oldest first. Throws `locked` if another process is doing so. */
export async function workThroughRuns(settings: Settings): Promise<void> {
  const { paths } = settings;
  const next = async (): Promise<SleepRun | undefined> =>
    (await readRuns(paths)).findLast(({ status }) => status === "pending");
  const drain = async (): Promise<void> => {
    for (const run of await readRuns(paths))
      if (run.status === "running") await saveRun(paths, { ...run, status: "failed", error: INTERRUPTED });
    for (let run = await next(); run; run = await next()) await perform(settings, run);
    await pruneRuns(paths);
  };
  // Looks again without the lock: whoever added a run while it was held started no process for it.
  while (await next()) await withLock(paths, SLEEP_LOCK, drain, LOCK_WAIT_MS);
}

async function perform(settings: Settings, pending: SleepRun): Promise<void> {
  const { paths } = settings;
  const run: SleepRun = { ...pending, status: "running", started: new Date().toISOString() };
  await saveRun(paths, run);
  const stopping = new AbortController();
  const checkCancel = async (): Promise<void> => {
    run.cancelRequested ??= await cancelRequested(paths, run.id);
    if (run.cancelRequested) stopping.abort();
  };
  const timer = setInterval(checkCancel, CANCEL_CHECK_MS);
  let saving = Promise.resolve();
  try {
    await checkCancel();
    // The runner would wait its turn too, but could not be canceled meanwhile.
    while (isLocked(paths, JOBS_LOCK)) await pause(CANCEL_CHECK_MS, undefined, { signal: stopping.signal });
    await withIndexes(settingsFor(run, settings), (indexes) =>
      runJobs(indexes, run.jobs, {
        dryRun: run.dryRun,
        scope: Object.keys(run.scope).length > 0 ? run.scope : undefined,
        signal: stopping.signal,
        explain(line) {
          if (run.actions.length < MAX_ACTIONS) run.actions.push(shorten(line, ACTION_CHARS));
        },
        onReport(report) {
          run.reports.push({ ...report, problems: report.problems.slice(0, MAX_PROBLEMS) });
          saving = saving.then(() => saveRun(paths, run));
        },
      }),
    );
    run.error = run.reports.find(({ error }) => error)?.error?.message;
  } catch (error) {
    run.error = messageOf(error);
  }
  clearInterval(timer);
  await saving;
  const ending: Partial<SleepRun> = stopping.signal.aborted
    ? { status: "canceled", error: undefined }
    : { status: run.error ? "failed" : "completed" };
  await saveRun(paths, { ...run, ...ending, finished: new Date().toISOString() });
}

/** A run may ask less of the model than the settings allow, and never more. */
function settingsFor({ maxTokens = Number.POSITIVE_INFINITY, reflect = true }: SleepRun, settings: Settings): Settings {
  const { writer, promote } = settings;
  return {
    ...settings,
    writer: writer && { ...writer, maxTokensPerRun: Math.min(writer.maxTokensPerRun, maxTokens) },
    promote: { ...promote, reflect: promote.reflect && reflect },
  };
}
