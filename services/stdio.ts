import { finished } from "node:stream/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { withIndexes } from "../indexers/indexes.js";
import { createServer, type ToolSet } from "../mcp/tool.js";
import type { Caller } from "../memory/caller.js";
import type { Settings } from "../notes/settings/load.js";
import { openLog } from "./log.js";
import type { ServiceName } from "./names.js";
import { pause } from "./repeat.js";
import { upkeep } from "./upkeep.js";

/** A client gives a server about ten seconds to start. A first scan that takes longer goes on behind the answers. */
const FIRST_SCAN_MS = 5000;

/** Serves tools until the input closes. Where no service keeps the indexes current, this process does. */
export function serveOverStdio(
  settings: Settings,
  tools: ToolSet,
  caller: Caller,
  keeps: readonly ServiceName[],
): Promise<void> {
  const log = openLog();
  return withIndexes(settings, async (indexes) => {
    const stopping = new AbortController();
    const { signal } = stopping;
    if (!indexes.isCurrent)
      await Promise.race([indexes.guarded(() => indexes.refresh()).catch(log.error), pause(FIRST_SCAN_MS, signal)]);
    const working = upkeep(indexes, keeps, { signal, log });
    const server = serveStdio(() => createServer(tools, { indexes, caller }, log.error));
    await finished(process.stdin).catch(() => {});
    stopping.abort();
    await Promise.all([working, server.close()]);
  });
}
