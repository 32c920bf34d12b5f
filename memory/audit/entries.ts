import { mayRead, seesAll } from "../../access/caller.js";
import type { EventQuery } from "../../indexers/metadata/events.js";
import type { EventName, JournalEntry } from "../../notes/events.js";
import type { Scope } from "../../notes/scope.js";
import { isVisible } from "../memory.js";
import type { Session } from "../operation.js";

export interface EntryQuery extends Pick<EventQuery, "id" | "note" | "run" | "actor" | "since" | "limit"> {
  /** As a caller typed it: one that is unknown matches nothing. */
  event?: string;
  /** Only entries older than the one with this id. */
  before?: string;
}

const BATCH = 500;

/** The journal entries that the caller may see, newest first. */
export function entriesFor(session: Session, query: EntryQuery): JournalEntry[] {
  const { indexes, caller } = session;
  const { before, limit = Number.POSITIVE_INFINITY } = query;
  const event = query.event as EventName | undefined;
  const isNarrow = (query.id ?? query.note ?? query.run) !== undefined;
  // Lets the index pass over the scopes that are closed to the caller.
  const inScope = isNarrow || seesAll(caller) ? undefined : (scope: Scope) => mayRead(caller, scope);
  const found: JournalEntry[] = [];
  let end = before === undefined ? Number.MAX_SAFE_INTEGER : seqOf(session, before);
  while (end !== undefined && found.length < limit) {
    const batch = indexes.metadata.events({ ...query, event, inScope, before: end, limit: BATCH, newestFirst: true });
    found.push(...batch.filter((entry) => maySee(session, entry)).map(({ seq: _, ...entry }) => entry));
    end = batch[BATCH - 1]?.seq;
  }
  return found.slice(0, limit);
}

/** The caller must be able to see both the scope that the entry recorded and the note as it is now. */
function maySee(session: Session, { scope, note: key }: JournalEntry): boolean {
  if (seesAll(session.caller)) return true;
  if (scope === undefined || !mayRead(session.caller, scope)) return false;
  const note = key === undefined ? undefined : session.indexes.metadata.byKey(key);
  return note === undefined || isVisible(session, note);
}

function seqOf(session: Session, id: string): number | undefined {
  return session.indexes.metadata.events({ id }).find((entry) => maySee(session, entry))?.seq;
}
