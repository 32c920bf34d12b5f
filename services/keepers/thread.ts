import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Settings } from "../../notes/settings/load.js";
import { repeat, type TaskContext } from "../repeat.js";

export type KeeperName = "metadata" | "fulltext";

export interface ThreadOrders {
  settings: Settings;
  keepers: KeeperName[];
  isPlainLog: boolean;
}

const STOP_MS = 2000;

/** Runs keepers on a thread of their own, so that no query waits behind a scan. A thread that dies is replaced. */
export function keepOnThread(settings: Settings, keepers: KeeperName[], task: TaskContext): Promise<void> {
  return repeat(task, 1000, async () => {
    const workerData: ThreadOrders = { settings, keepers, isPlainLog: process.stderr.isTTY === true };
    const script = createRequire(import.meta.url).resolve("#dist/services/keepers/thread-main.js");
    const worker = new Worker(script, { workerData, resourceLimits: { maxYoungGenerationSizeMb: 8 } });
    const stop = (): void => {
      worker.postMessage("stop");
      setTimeout(() => void worker.terminate(), STOP_MS).unref();
    };
    task.signal.addEventListener("abort", stop);
    await once(worker, "exit").finally(() => task.signal.removeEventListener("abort", stop));
  });
}
