import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { isLocked } from "../notes/lock.js";
import type { Settings } from "../notes/settings/load.js";
import { readRuns, WORKER_LOCK } from "./queue.js";

/** The state folders for which this process has a child alive. */
const working = new Set<string>();

/** Sees to it that some process is working through the pending runs. That process outlives this one. */
export async function wakeWorker(settings: Settings): Promise<void> {
  const { state } = settings.paths;
  if (working.has(state) || isLocked(settings.paths, WORKER_LOCK)) return;
  working.add(state);
  const script = createRequire(import.meta.url).resolve("#dist/services/worker-main.js");
  const child = spawn(process.execPath, [script], {
    env: settings.env,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  child.unref();
  // A child that fails leaves its run pending, and the next look at that run wakes another.
  child.stdin.on("error", () => {});
  once(child, "exit")
    .finally(() => working.delete(state))
    .then(async ([code]) => {
      const isMissed = code === 0 && (await readRuns(settings.paths)).some(({ status }) => status === "pending");
      if (isMissed) await wakeWorker(settings);
    })
    .catch(() => {});
  await new Promise<void>((sent) => child.stdin.end(JSON.stringify(settings), sent));
}
