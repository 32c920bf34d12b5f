import type { Indexes } from "../indexers/indexes.js";
import type { Transaction } from "../store/transaction.js";
import type { Session } from "./operation.js";
import { transactAs } from "./writing.js";

interface Group<Item, Result> {
  items: Item[];
  results: Promise<Result[]>;
}

/**
 * Lets one caller's writes that are waiting for the write lock share a transaction. Each waits on the disk many times,
 * and on a busy service each wait ends behind a query, so one write to a transaction would fall ever further behind.
 */
export function batched<Item, Result>(
  writeAll: (tx: Transaction, session: Session, items: readonly Item[]) => Promise<Result[]>,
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
      const write = (tx: Transaction): Promise<Result[]> => {
        close();
        return writeAll(tx, session, items);
      };
      group = { items, results: transactAs(session, write).finally(close) };
      groups.set(caller, group);
    }
    const place = group.items.push(item) - 1;
    return (await group.results)[place];
  };
}
