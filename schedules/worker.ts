import { type Indexes, withIndexes } from "../indexers/indexes.js";
import { messageOf } from "../notes/errors.js";
import { withLock } from "../notes/lock.js";
import { makeQueue } from "../notes/queue.js";
import type { Settings } from "../notes/settings/load.js";
import { shorten } from "../notes/text.js";
import { cancelRequested, INTERRUPTED, pruneRuns, type QueuedRun, readRuns, saveRun, WORKER_LOCK } from "./queue.js";
import { runJobs } from "./runner.js";

const MAX_ACTIONS = 200;
const ACTION_CHARS = 400;
const MAX_PROBLEMS = 20;
const CANCEL_CHECK_MS = 100;
/** A reader holds the lock for an instant, to see whether anyone is at work. */
const LOCK_WAIT_MS = 1000;

/** What a run's `followUp` is given. */
export interface Progress {
  run: QueuedRun;
  signal: AbortSignal;
  /** Adds labels to the run, and saves it. */
  label(labels: Record<string, string>): Promise<void>;
}

type FollowUp = (indexes: Indexes, progress: Progress) => Promise<void>;

/** Works through the pending runs, oldest first. Throws `locked` if another process is doing so. */
export async function workThroughRuns(settings: Settings, followUp: FollowUp): Promise<void> {
  const { paths } = settings;
  const next = async (): Promise<QueuedRun | undefined> =>
    (await readRuns(paths)).findLast(({ status }) => status === "pending");
  const drain = async (): Promise<void> => {
    for (const run of await readRuns(paths))
      if (run.status === "running") await saveRun(paths, { ...run, status: "failed", error: INTERRUPTED });
    for (let run = await next(); run; run = await next()) await perform(settings, run, followUp);
    await pruneRuns(paths);
  };
  // Looks again without the lock: whoever added a run while it was held started no process for it.
  while (await next()) await withLock(paths, WORKER_LOCK, drain, LOCK_WAIT_MS);
}

async function perform(settings: Settings, pending: QueuedRun, followUp: FollowUp): Promise<void> {
  const { paths } = settings;
  const run: QueuedRun = { ...pending, status: "running", started: new Date().toISOString() };
  const inOrder = makeQueue();
  const save = (changes: Partial<QueuedRun> = {}): Promise<void> =>
    inOrder(() => saveRun(paths, Object.assign(run, changes)));
  const stopping = new AbortController();
  const { signal } = stopping;
  const checkCancel = async (): Promise<void> => {
    run.cancelRequested ??= await cancelRequested(paths, run.id);
    if (run.cancelRequested) stopping.abort();
  };
  const work = async (indexes: Indexes): Promise<string | undefined> => {
    const reports = await runJobs(indexes, run.jobs, {
      dryRun: run.dryRun,
      scope: Object.keys(run.scope).length > 0 ? run.scope : undefined,
      signal,
      waitMs: Number.POSITIVE_INFINITY,
      explain(line) {
        if (run.actions.length < MAX_ACTIONS) run.actions.push(shorten(line, ACTION_CHARS));
      },
      onReport(report) {
        run.reports.push({ ...report, problems: report.problems.slice(0, MAX_PROBLEMS) });
        void save();
      },
    });
    const failure = reports.find(({ error }) => error)?.error;
    if (failure || signal.aborted || !run.followUp) return failure?.message;
    await followUp(indexes, { run, signal, label: (labels) => save({ labels: { ...run.labels, ...labels } }) });
    return undefined;
  };

  await save();
  await checkCancel();
  const timer = setInterval(checkCancel, CANCEL_CHECK_MS);
  const error = await withIndexes(settingsFor(run, settings), work).catch(messageOf);
  clearInterval(timer);
  const finished = new Date().toISOString();
  await save(
    signal.aborted ? { status: "canceled", finished } : { status: error ? "failed" : "completed", error, finished },
  );
}

/** A run may ask less of the model than the settings allow, and never more. */
function settingsFor({ maxTokens, reflect = true }: QueuedRun, settings: Settings): Settings {
  const { promote } = settings;
  return { ...withTokenLimit(settings, maxTokens), promote: { ...promote, reflect: promote.reflect && reflect } };
}

export function withTokenLimit(settings: Settings, maxTokens = Number.POSITIVE_INFINITY): Settings {
  const { writer } = settings;
  return { ...settings, writer: { ...writer, maxTokensPerRun: Math.min(writer.maxTokensPerRun, maxTokens) } };
}
