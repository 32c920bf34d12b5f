import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { dialectNamed } from "../compat/table.js";
import { type Indexes, openIndexes } from "../indexers/indexes.js";
import type { Settings } from "../notes/settings/load.js";
import { writeDurably } from "../notes/write.js";
import { timetable } from "../schedules/timetable.js";
import { addressPath, readAddress } from "./address.js";
import { appOf } from "./http/apps.js";
import { listenAs } from "./http/dialect.js";
import { type Listener, listen } from "./http/listen.js";
import type { Log } from "./log.js";
import { SERVICE_NAMES, type ServiceName } from "./names.js";
import { upkeep } from "./upkeep.js";

export interface Running {
  indexes: Indexes;
  /** Where each server listens. */
  urls: Record<string, string>;
  stop(): Promise<void>;
}

/**
 * Starts services in this process. It resolves once they listen; indexing goes on behind them. The dialects that
 * settings name run with the memory service.
 */
export async function serve(
  settings: Settings,
  log: Log,
  services: readonly ServiceName[] = SERVICE_NAMES,
  compat: readonly string[] = services.includes("memory") ? settings.compat.dialects : [],
): Promise<Running> {
  // A mistyped schedule stops the start, like any other setting.
  await timetable(settings, new Date());
  const dialects = new Set(compat.map(dialectNamed));
  for (const name of Object.keys(settings.compat.ports)) dialectNamed(name);
  const indexes = openIndexes(settings);
  const host = { indexes, log, key: randomBytes(24).toString("hex") };
  const listeners = new Map<string, Listener>();
  const close = async (): Promise<void> => {
    if (readAddress(settings.paths)?.key === host.key) await rm(addressPath(settings.paths), { force: true });
    await Promise.all([...listeners.values()].map((listener) => listener.close()));
    await indexes.close();
  };
  try {
    for (const name of services.filter((name) => name !== "scheduler")) {
      const place = { host: settings.server.host, port: settings.ports[name], setting: `ports.${name}` };
      listeners.set(name, await listen(appOf(name, host), place));
    }
    for (const dialect of dialects) listeners.set(dialect.name, await listenAs(dialect, host));
    const url = listeners.get("memory")?.url;
    if (url) await writeDurably(addressPath(settings.paths), JSON.stringify({ url, key: host.key }));
  } catch (error) {
    await close();
    throw error;
  }

  const stopping = new AbortController();
  const working = upkeep(indexes, services, { signal: stopping.signal, log });
  // Loads the model and the vectors, so that the first search does not have to.
  if (listeners.has("memory") || listeners.has("semantic")) indexes.semantic.meaningOf("ready").catch(() => {});
  return {
    indexes,
    urls: Object.fromEntries([...listeners].map(([name, { url }]) => [name, url])),
    async stop() {
      stopping.abort();
      await working;
      await close();
    },
  };
}
