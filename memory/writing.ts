import type { Happening } from "../notes/events.js";
import { type Transaction, transact } from "../store/transaction.js";
import type { Session } from "./operation.js";

/** A transaction in the caller's name. */
export function transactAs<T>({ indexes, caller }: Session, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return transact(indexes, { actor: caller.name }, work);
}

/** Journals events that rest on nothing that was looked up. */
export function recordAs(session: Session, happenings: readonly Happening[]): Promise<void> {
  return transactAs(session, (tx) => tx.record(happenings));
}
