import { mayRead, seesAll } from "../../access/caller.js";
import type { JournalEntry } from "../../notes/events.js";
import { isVisible } from "../memory.js";
import type { Session } from "../operation.js";

export interface EntryQuery {
  id?: string;
  note?: string;
  event?: string;
  run?: string;
  actor?: string;
  /** Only entries from this instant on. */
  since?: string;
  /** Only entries older than the one with this id. */
  before?: string;
  limit?: number;
}

const BATCH = 500;

/** The journal entries that the caller may see, newest first. */
export function entriesFor(session: Session, query: EntryQuery): JournalEntry[] {
  const { db } = session.indexes.metadata;
  const { id, note, event, run, actor, since, before, limit = Number.POSITIVE_INFINITY } = query;
  const isNarrow = (id ?? note ?? run) !== undefined;
  const tests = Object.entries({
    "id = ?": id,
    "note = ?": note,
    "run = ?": run,
    [isNarrow ? "+event = ?" : "event = ?"]: event,
    "entry ->> 'actor' = ?": actor,
    "entry ->> 'time' >= ?": since,
    ...(!isNarrow && scopeTest(session)),
  }).filter(([, value]) => value !== undefined);
  const where = ["seq < ?", ...tests.map(([test]) => test)].join(" AND ");
  const sql = `SELECT seq, entry FROM events WHERE seq IN (SELECT seq FROM events WHERE ${where} ORDER BY seq DESC LIMIT ${BATCH}) ORDER BY seq DESC`;

  const found: JournalEntry[] = [];
  let end = before === undefined ? Number.MAX_SAFE_INTEGER : seqOf(session, before);
  while (end !== undefined && found.length < limit) {
    const rows = db.all<{ seq: number; entry: string }>(sql, end, ...tests.map(([, value]) => value));
    found.push(...rows.map(({ entry }) => JSON.parse(entry)).filter((entry) => maySee(session, entry)));
    end = rows[BATCH - 1]?.seq;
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

/** Lets the index pass over the scopes that are closed to the caller. */
function scopeTest({ indexes, caller }: Session): Record<string, string> {
  if (seesAll(caller)) return {};
  const scopes = indexes.metadata.db.column<string | null>("SELECT DISTINCT entry ->> 'scope' FROM events");
  const open = scopes.filter((scope) => scope !== null && mayRead(caller, JSON.parse(scope)));
  return { "entry ->> 'scope' IN (SELECT value FROM json_each(?))": JSON.stringify(open) };
}

function seqOf(session: Session, id: string): number | undefined {
  if (entriesFor(session, { id }).length === 0) return undefined;
  return session.indexes.metadata.db.value("SELECT seq FROM events WHERE id = ?", id);
}
