// Questions about the journal, answered from the index's copy of it.
import type { EventName, JournalEntry } from "../../notes/events.js";
import type { Scope } from "../../notes/scope.js";
import type { Database } from "../database.js";

export interface EventQuery<Name extends EventName = EventName> {
  id?: string;
  note?: string;
  event?: Name;
  run?: string;
  actor?: string;
  /** Only entries from, or up to, this instant. */
  since?: string;
  until?: string;
  /** Only entries past, or short of, this `seq`. */
  after?: number;
  before?: number;
  /** Only entries that state a scope, and one that passes this test. */
  inScope?(scope: Scope): boolean;
  limit?: number;
  newestFirst?: boolean;
}

/** `seq` orders entries within this epoch of the index. */
export type IndexedEntry<Name extends EventName = EventName> = JournalEntry<Name> & { seq: number };

export function queryEvents<Name extends EventName>(db: Database, query: EventQuery<Name>): IndexedEntry<Name>[] {
  const { id, note, event, run, inScope } = query;
  const isNarrow = (id ?? note ?? run) !== undefined;
  const tests = Object.entries({
    "id = ?": id,
    "note = ?": note,
    "run = ?": run,
    // The unary plus keeps SQLite from walking every event of a kind when a note or run narrows it far more.
    [isNarrow ? "+event = ?" : "event = ?"]: event,
    "entry ->> 'actor' = ?": query.actor,
    "entry ->> 'time' >= ?": query.since,
    "entry ->> 'time' <= ?": query.until,
    "entry ->> 'scope' IN (SELECT value FROM json_each(?))": inScope && JSON.stringify(scopesWhere(db, inScope)),
    "seq > ?": query.after ?? 0,
    "seq < ?": query.before,
  }).filter(([, value]) => value !== undefined);
  const order = `ORDER BY seq ${query.newestFirst ? "DESC" : ""}`;
  const wanted = `SELECT seq FROM events WHERE ${tests.map(([test]) => test).join(" AND ")} ${order} LIMIT ?`;
  const rows = db.all<{ seq: number; entry: string }>(
    `SELECT seq, entry FROM events WHERE seq IN (${wanted}) ${order}`,
    ...tests.map(([, value]) => value),
    query.limit ?? -1,
  );
  return rows.map(({ seq, entry }) => ({ ...JSON.parse(entry), seq }));
}

function scopesWhere(db: Database, test: (scope: Scope) => boolean): string[] {
  const scopes = db.column<string | null>("SELECT DISTINCT entry ->> 'scope' FROM events");
  return scopes.filter((scope): scope is string => scope !== null && test(JSON.parse(scope)));
}
