import type { Indexes } from "../../indexers/indexes.js";
import { catchUp, type Subscription, subscriptionOf } from "../../memory/webhooks/subscription.js";
import type { JournalEntry } from "../../notes/events.js";
import { fingerprint } from "../../notes/text.js";
import { asOwner, repeat, type TaskContext } from "../repeat.js";

const TICK_MS = 500;

/**
 * Tells each webhook in the settings, and each that `more` returns, of new journal entries. Both lists are read again
 * and again, so a reload takes effect, and a slow receiver holds up no other.
 */
export async function keepWebhooks(
  indexes: Indexes,
  task: TaskContext,
  more: () => Subscription[] = () => [],
): Promise<void> {
  const current = (): Subscription[] => [
    ...indexes.settings.webhooks.map((config) => subscriptionOf(indexes.settings, config)),
    ...more(),
  ];
  const followers = new Map<string, { stopping: AbortController; done: Promise<void> }>();
  const follow = (name: string, signal: AbortSignal): Promise<void> => {
    const own = { log: task.log, signal };
    const step = async (): Promise<void> => {
      const subscription = current().find((one) => one.name === name);
      if (!subscription) return;
      const onGiveUp = ({ id, event }: JournalEntry, reason: string): void =>
        task.log.warn(`The webhook to ${new URL(subscription.url).host} missed an event: ${reason}.`, { id, event });
      await indexes.guarded(() => catchUp(indexes, subscription, { signal, onGiveUp }));
    };
    return asOwner(own, indexes.settings.paths, `webhook-${fingerprint(name)}`, () => repeat(own, TICK_MS, step));
  };
  const keepOnly = async (names: string[]): Promise<void> => {
    for (const [name, { stopping, done }] of followers) {
      if (names.includes(name)) continue;
      stopping.abort();
      await done;
      followers.delete(name);
    }
    for (const name of names) {
      const stopping = new AbortController();
      if (!followers.has(name)) followers.set(name, { stopping, done: follow(name, stopping.signal) });
    }
  };
  await repeat(task, TICK_MS, () => keepOnly(current().map(({ name }) => name)));
  await keepOnly([]);
}
