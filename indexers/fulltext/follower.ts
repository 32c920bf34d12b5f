import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

export interface Follower {
  /** Resolves once the thread has reached the end of the feed, or has failed. Whatever it left is still on the feed. */
  finish(): Promise<void>;
}

/** Takes the change feed into FTS5 on another thread, for as long as a scan is adding to it. */
export function followOnThread(folder: string): Follower {
  const script = createRequire(import.meta.url).resolve("#dist/indexers/fulltext/follower-main.js");
  const worker = new Worker(script, { workerData: folder });
  const ended = once(worker, "exit").catch(() => {});
  return {
    async finish() {
      worker.postMessage("finish");
      await ended;
    },
  };
}
