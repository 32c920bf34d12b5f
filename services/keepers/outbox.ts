import { serverOf } from "../../notes/remote.js";
import type { Settings } from "../../notes/settings/load.js";
import { deliver } from "../../promoters/digest/deliver.js";
import { queuedDigests } from "../../promoters/digest/outbox.js";
import type { Log } from "../log.js";
import { repeat } from "../repeat.js";

const RETRY_MS = 30_000;

/** Sends queued digests soon after the server is back, and not only at the job's next hour. It lasts as long as the process. */
export function keepOutbox({ paths, env }: Settings, log: Log): Promise<void> {
  const server = serverOf(env);
  return repeat({ signal: new AbortController().signal, log }, RETRY_MS, async () => {
    if (!server || (await queuedDigests(paths)).length === 0) return;
    const { counts } = await deliver(paths, server);
    if (counts.sent) log.info("Queued digests were sent.", counts);
  });
}
