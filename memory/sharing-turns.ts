import type { Indexes } from "../indexers/indexes.js";
import type { Session } from "./operation.js";
import { inTurn } from "./writing.js";

interface Group<Item, Result> {
  items: Item[];
  results: Promise<Result[]>;
}

/**
 * Lets one caller's writes that are waiting for a turn share it. A turn waits on the disk many times, and on a busy
 * service each wait ends behind a query, so one write to a turn would fall ever further behind.
 */
export function sharingTurns<Item, Result>(
  writeAll: (session: Session, items: readonly Item[]) => Promise<Result[]>,
  most: number,
): (session: Session, item: Item) => Promise<Result | undefined> {
  const waiting = new WeakMap<Indexes, Map<string, Group<Item, Result>>>();
  return async (session, item) => {
    const groups = waiting.get(session.indexes) ?? new Map<string, Group<Item, Result>>();
    waiting.set(session.indexes, groups);
    const caller = JSON.stringify(session.caller);
    let group = groups.get(caller);
    if (!group || group.items.length >= most) {
      const items: Item[] = [];
      const close = (): boolean => groups.get(caller)?.items === items && groups.delete(caller);
      const write = (): Promise<Result[]> => {
        close();
        return writeAll(session, items);
      };
      group = { items, results: inTurn(session, write).finally(close) };
      groups.set(caller, group);
    }
    const place = group.items.push(item) - 1;
    return (await group.results)[place];
  };
}
