import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { makeQueue } from "../notes/queue.js";

// Every release takes the locks under these names, so that an older service that is still running is kept out too.
const WRITE_LOCK = "verbs";
const NEXT_WRITER_LOCK = "verbs-next";

const queued = makeQueue();

/** Runs `action` while no other writer does, in any process. Not re-entrant. */
export function withWriteLock<T>(paths: Paths, action: () => Promise<T>): Promise<T> {
  // This process's callers queue here, so they do not poll the lock against each other.
  return queued(() => withFairLock(paths, action));
}

/**
 * A busy process would take the lock again as soon as it let go, and starve the others. So a writer must first hold a
 * second lock, which it releases once it has the write lock: the process that just wrote then waits behind it.
 */
function withFairLock<T>(paths: Paths, action: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const waitAsNext = (): Promise<void> =>
      new Promise((releaseNext) => {
        const enter = (): Promise<T> => {
          releaseNext();
          return action();
        };
        withLock(paths, WRITE_LOCK, enter).then(resolve, reject).finally(releaseNext);
      });
    withLock(paths, NEXT_WRITER_LOCK, waitAsNext).catch(reject);
  });
}
