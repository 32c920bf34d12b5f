import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StillroomError } from "./errors.js";
import type { Paths } from "./paths.js";

const require = createRequire(import.meta.url);

/** Loaded at first use, since many commands take no lock. */
export const nativeLocks = (): { tryLock(descriptor: number): boolean } => require("fs-native-extensions");

export type Release = () => void;

/** Takes a kernel lock, or returns undefined if anyone holds it, this process included. A killed holder frees it. */
export function tryLock(paths: Paths, name: string): Release | undefined {
  mkdirSync(paths.locks, { recursive: true, mode: 0o700 });
  const descriptor = openSync(join(paths.locks, `${name}.lock`), "a", 0o600);
  if (nativeLocks().tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
  return undefined;
}

export function isLocked(paths: Paths, name: string): boolean {
  const release = tryLock(paths, name);
  release?.();
  return release === undefined;
}

/** Runs `action` under the named lock, waiting up to `waitMs` for it, or until the signal aborts. Not re-entrant. */
export async function withLock<T>(
  paths: Paths,
  name: string,
  action: () => Promise<T>,
  waitMs = 60_000,
  signal?: AbortSignal,
): Promise<T> {
  const deadline = Date.now() + waitMs;
  let release = tryLock(paths, name);
  for (let pauseMs = 1; !release; pauseMs = Math.min(pauseMs * 2, 50)) {
    if (Date.now() >= deadline) {
      throw new StillroomError(
        "locked",
        `Another Stillroom process holds the ${name} lock. Try again when it is done.`,
      );
    }
    await sleep(pauseMs, undefined, { signal });
    release = tryLock(paths, name);
  }
  try {
    return await action();
  } finally {
    release();
  }
}
