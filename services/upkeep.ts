import { statSync } from "node:fs";
import type { Indexes } from "../indexers/indexes.js";
import { loadSettings, type Settings } from "../notes/settings/load.js";
import { keepJobs } from "./keepers/jobs.js";
import { keepSemantic } from "./keepers/semantic.js";
import { keepOnThread } from "./keepers/thread.js";
import { keepWebhooks } from "./keepers/webhooks.js";
import { openMeter } from "./meter.js";
import type { ServiceName } from "./names.js";
import { pause, type TaskContext } from "./repeat.js";

const SETTINGS_TICK_MS = 1000;

/** Does the background work of these services until the signal aborts, and starts it anew when settings change. */
export async function upkeep(
  indexes: Indexes,
  services: readonly ServiceName[],
  { signal, log }: TaskContext,
): Promise<void> {
  const isWatcher = services.includes("metadata");
  if (isWatcher) indexes.expectWatcher();
  while (!signal.aborted) {
    const round = new AbortController();
    const task = { signal: round.signal, log };
    const { settings } = indexes;
    const onThread = services.filter((name) => name === "metadata" || name === "fulltext");
    const work = [
      onThread.length > 0 && keepOnThread(settings, onThread, task),
      services.includes("semantic") && keepSemantic(indexes, task, openMeter(log.info)),
      services.includes("scheduler") && keepJobs(settings, task),
      services.includes("memory") && keepWebhooks(indexes, task),
    ];
    await untilSettingsChange(indexes, { signal, log });
    if (isWatcher) indexes.expectWatcher();
    round.abort();
    await Promise.all(work);
  }
}

/** A mistake in the new settings is logged, and the old ones stay in force. */
async function untilSettingsChange(indexes: Indexes, { signal, log }: TaskContext): Promise<void> {
  const { settings } = indexes;
  let seen = "";
  // An operation may reload them too.
  while (!signal.aborted && indexes.settings === settings) {
    const stamp = stampOf(settings);
    try {
      const fresh = stamp === seen ? settings : loadSettings(settings.env);
      if (fresh !== settings && JSON.stringify(fresh) !== JSON.stringify(settings)) {
        indexes.reopen(fresh);
        log.info("Settings were reloaded. A new address or port takes a restart.");
        return;
      }
    } catch (error) {
      log.error(error);
    }
    seen = stamp;
    await pause(SETTINGS_TICK_MS, signal);
  }
}

function stampOf({ paths }: Settings): string {
  return [paths.config, paths.qmdConfig].map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
}
