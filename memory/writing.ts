import type { Change } from "../archive/editor.js";
import { StillroomError } from "../notes/errors.js";
import type { Happening } from "../notes/events.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { LIMITS } from "../notes/limits.js";
import { Transaction, transact } from "../store/transaction.js";
import type { Session } from "./operation.js";

/** A transaction in the caller's name. */
export function transactAs<T>({ indexes, caller }: Session, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return transact(indexes, { actor: caller.name }, work);
}

/** Deprecated: use `transactAs`. */
export const inTurn = transactAs;

/** Deprecated: use `tx.write`. */
export function writeNotes({ indexes, caller }: Session, changes: readonly Change[]): Promise<void> {
  for (const { content } of changes) refuseLongFrontmatter(String(content));
  return new Transaction(indexes, { actor: caller.name }).write(changes);
}

/** Deprecated: use `tx.record`. */
export function record({ indexes, caller }: Session, entries: readonly Happening[]): Promise<void> {
  return new Transaction(indexes, { actor: caller.name }).record(entries);
}

/** Past the limit, frontmatter is read as text, and the note would lose its scope. */
function refuseLongFrontmatter(text: string): void {
  if (text.length < LIMITS.frontmatterChars || !text.startsWith("---") || readFrontmatter(text).block) return;
  throw new StillroomError("too_large", "The memory's metadata and tags are too large.", { field: "metadata" });
}
