import { callerFor } from "../access/authentication.js";
import { withIndexes } from "../indexers/indexes.js";
import { SERVERS, type ServerName } from "../mcp/servers.js";
import { createServer, runHere, type ToolSet } from "../mcp/tool.js";
import type { Settings } from "../notes/settings/load.js";
import { openLog } from "./log.js";
import type { ServiceName } from "./names.js";
import { pause } from "./repeat.js";
import { inWorkingFolder } from "./stdio-folder.js";
import { answerOverStdio } from "./stdio-session.js";
import { upkeep } from "./upkeep.js";

/** A client gives a server about ten seconds to start. A first scan that takes longer goes on behind the answers. */
const FIRST_SCAN_MS = 5000;
const STOP_MS = 3000;

const KEEPS: Record<ServerName, ServiceName[]> = {
  metadata: ["metadata"],
  fulltext: ["metadata", "fulltext"],
  semantic: ["metadata", "semantic"],
  memory: ["metadata", "fulltext", "semantic"],
};

/**
 * Serves tools until the input closes, as the holder of STILLROOM_TOKEN if there is one. Where no service keeps the
 * indexes current, this process does.
 */
export async function serveOverStdio(
  settings: Settings,
  name: ServerName,
  tools: ToolSet = SERVERS[name],
): Promise<void> {
  const log = openLog();
  const token = settings.env.STILLROOM_TOKEN?.trim();
  // A mistyped token stops the start, where the user sees it.
  await callerFor(settings, token);
  return withIndexes(settings, async (indexes) => {
    const stopping = new AbortController();
    const { signal } = stopping;
    if (!indexes.isCurrent)
      await Promise.race([indexes.guarded(() => indexes.refresh()).catch(log.error), pause(FIRST_SCAN_MS, signal)]);
    const working = upkeep(indexes, KEEPS[name], { signal, log });
    const here = runHere(async () => ({ indexes, caller: await callerFor(indexes.settings, token) }));
    const run = inWorkingFolder(here, settings.env);
    await answerOverStdio(() => createServer(tools, run, log.error)).finally(() => {
      // Work that is killed can be done again, and a download or a long scan must not keep the process for minutes.
      setTimeout(() => process.exit(), STOP_MS).unref();
      stopping.abort();
      return working;
    });
  });
}
