import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../notes/errors.js";
import { tryLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import type { Log } from "./log.js";

/** What long-running work is given. It ends, and its promise resolves, when the signal aborts. */
export interface TaskContext {
  signal: AbortSignal;
  log: Log;
}

const MAX_BACKOFF_MS = 60_000;
const STANDBY_MS = 1000;

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

/** Calls `step` again and again. A failure is logged once, and retried after longer and longer pauses. */
export async function repeat(
  { signal, log }: TaskContext,
  everyMs: number,
  step: () => unknown,
  maxBackoffMs = MAX_BACKOFF_MS,
): Promise<void> {
  let failure: { message: string; pauseMs: number } | undefined;
  while (!signal.aborted) {
    try {
      await step();
      failure = undefined;
    } catch (error) {
      if (!signal.aborted && messageOf(error) !== failure?.message) log.error(error);
      failure = { message: messageOf(error), pauseMs: Math.min((failure?.pauseMs ?? 500) * 2, maxBackoffMs) };
    }
    await pause(failure?.pauseMs ?? everyMs, signal);
  }
}

/** Does `work` while holding the lock, and stands by while another process does. */
export function asOwner(task: TaskContext, paths: Paths, lock: string, work: () => Promise<void>): Promise<void> {
  return repeat(task, STANDBY_MS, async () => {
    const release = tryLock(paths, lock);
    if (release) await work().finally(release);
  });
}
