import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Indexes } from "../../indexers/indexes.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import type { JournalEntry } from "../../notes/events.js";
import { isWithin } from "../../notes/scope.js";
import type { Settings } from "../../notes/settings/load.js";
import type { WebhookConfig } from "../../notes/settings/webhooks.js";
import { fingerprint } from "../../notes/text.js";
import { writeDurably } from "../../notes/write.js";
import { deliver } from "./deliver.js";

/** A receiver, and what it is told. */
export interface Subscription {
  /** Its place in the journal is kept under this name. */
  name: string;
  url: string;
  /** Asked before anything is sent. It may throw, and then nothing is. */
  secret?(): string;
  /** Undefined for an entry that this receiver is not told of. */
  payloadOf(entry: JournalEntry): unknown;
  retryPausesMs?: readonly number[];
}

/** The last entry dealt with. Its id outlasts a rebuild of the index, and its time a purge of the entry. */
interface Place {
  id?: string;
  time?: string;
}

const BATCH = 100;
/** Hashes and single words. File names and reasons stay behind, since they may echo a note. */
const DETAILS = ["before", "after", "value", "by", "keep", "conflict", "undone", "score"] as const;

export function subscriptionOf({ env }: Settings, { url, secretEnv, events, scope }: WebhookConfig): Subscription {
  return {
    name: JSON.stringify([url, scope]),
    url,
    secret() {
      const secret = env[secretEnv];
      if (secret) return secret;
      const message = `The webhook to ${new URL(url).host} waits for its secret. Set ${secretEnv}, and restart.`;
      throw new StillroomError("invalid_settings", message);
    },
    payloadOf(entry) {
      const { id, event, time, actor, note, run } = entry;
      const isWanted = events ? events.includes(event) : event !== "use";
      if (!isWanted || !isWithin(entry.scope ?? {}, scope)) return undefined;
      const data = Object.fromEntries(DETAILS.map((key) => [key, entry[key]]));
      return { id, event, time, actor, note, run, scope: entry.scope ?? {}, data };
    },
  };
}

/**
 * Sends, in order, what the journal has gained since the last call by any process. The first call only marks the
 * journal's end. A message that cannot be delivered is reported and passed over; a crash may repeat some.
 */
export async function catchUp(
  indexes: Indexes,
  subscription: Subscription,
  { signal, onGiveUp }: { signal: AbortSignal; onGiveUp(entry: JournalEntry, reason: string): void },
): Promise<void> {
  const { url, name, retryPausesMs } = subscription;
  const path = join(indexes.settings.paths.state, "webhooks", `${fingerprint(name)}.json`);
  const keep = (place?: Place): Promise<boolean> =>
    writeDurably(path, JSON.stringify({ id: place?.id, time: place?.time }));
  const kept = await unlessMissing(readFile(path, "utf8"));
  await indexes.refresh([]);
  if (kept === undefined) return void (await keep(indexes.metadata.events({ newestFirst: true, limit: 1 })[0]));
  const secret = subscription.secret?.();
  for (let place: Place = JSON.parse(kept); ; ) {
    const entries = indexes.metadata.events({ after: seqOf(indexes, place), limit: BATCH });
    if (entries.length === 0) return;
    try {
      for (const entry of entries) {
        const payload = subscription.payloadOf(entry);
        const failure = payload && (await deliver({ url, id: entry.id, payload, secret }, signal, retryPausesMs));
        if (typeof failure === "string") onGiveUp(entry, failure);
        place = entry;
      }
    } finally {
      await keep(place);
    }
  }
}

function seqOf({ metadata }: Indexes, { id, time }: Place): number {
  if (id === undefined) return 0;
  const entry = metadata.events({ id })[0] ?? metadata.events({ until: time, newestFirst: true, limit: 1 })[0];
  return entry?.seq ?? 0;
}
