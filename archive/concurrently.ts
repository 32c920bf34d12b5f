/** Enough to keep the thread pool busy, and far below any limit on open files. */
const WIDTH = 16;

/** Maps a few items at a time. After a failure it starts no more, and throws once those under way have ended. */
export async function concurrently<T, R>(items: readonly T[], action: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  async function work(): Promise<void> {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await action(item);
    }
  }
  const workers = Array.from({ length: Math.min(WIDTH, items.length) }, work);
  await Promise.all(workers.map((worker) => worker.catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
