import type { NoteRecord } from "../../indexers/metadata/record.js";
import { parseDate } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Content } from "../catalog/content.js";
import { type Clash, clashOf, lookupKeys } from "./clash.js";

/** A disagreement between two notes, as the catalog keeps it. */
export interface KnownClash extends Pick<Clash, "type" | "isOrdered"> {
  /** The same for as long as both notes say what they do. */
  id: string;
  older: { row: number; text: string };
  newer: { row: number; text: string };
}

/** A note is compared with this many before it and after it on each subject, however many there are. */
const NEIGHBOURS = 8;
const NEAREST = `SELECT row FROM (SELECT row FROM subjects WHERE subject = ? AND time <= ? ORDER BY time DESC LIMIT ${NEIGHBOURS})
  UNION SELECT row FROM (SELECT row FROM subjects WHERE subject = ? AND time > ? ORDER BY time LIMIT ${NEIGHBOURS})`;

/** When what the note says was last known to hold: a day, or an instant where that is known. */
export function heldOn(note: NoteRecord): string {
  const stated = parseDate(textOf(note.fields.last_seen) ?? textOf(note.fields.updated) ?? "");
  if ("day" in stated) return stated.hasClock ? stated.time.toISOString() : stated.day;
  // Files copied together are saved within moments of each other, in no telling order.
  return note.createdAt ?? note.created ?? note.modifiedAt.slice(0, "YYYY-MM-DDThh".length);
}

/** Files a working note under its subjects, and compares it with the notes already there. */
export function findClashes(catalog: Catalog, note: NoteRecord, content: Content): void {
  const { db, indexes } = catalog;
  const mine = { ...content, note, when: heldOn(note) };
  const subjects = lookupKeys(mine).map((key) => fingerprint(scopeKeyOf(note.scope) + key));
  const rows = new Set(
    subjects.flatMap((subject) => db.column<number>(NEAREST, subject, mine.when, subject, mine.when)),
  );
  for (const subject of subjects)
    db.run("INSERT OR IGNORE INTO subjects VALUES (?, ?, ?)", subject, mine.when, note.row);
  if (note.standing.outdatedBy) catalog.addPending("facts", note.row);

  for (const row of rows) {
    const theirs = catalog.content(row);
    // Most neighbours agree, and that can be told without their records.
    const other = theirs && clashOf(content, theirs) && indexes.metadata.byRow(row);
    if (!theirs || !other) continue;
    const both = [mine, { ...theirs, note: other, when: heldOn(other) }] as const;
    const clash = note.key < other.key ? clashOf(both[0], both[1]) : clashOf(both[1], both[0]);
    if (!clash) continue;
    const [older, newer] = [clash.sides[0].note, clash.sides[1].note];
    const known: KnownClash = {
      id: `c-${fingerprint([older.key + clash.older.text, newer.key + clash.newer.text].sort().join()).slice(0, 10)}`,
      type: clash.type,
      isOrdered: clash.isOrdered,
      older: { row: older.row, text: clash.older.text },
      newer: { row: newer.row, text: clash.newer.text },
    };
    db.run("INSERT OR REPLACE INTO clashes VALUES (?, ?, ?)", older.row, newer.row, JSON.stringify(known));
    catalog.addPending("facts", older.row);
  }
}

export function dropClashes(catalog: Catalog, row: number): void {
  const { db } = catalog;
  db.run("DELETE FROM subjects WHERE row = ?", row);
  const olders = db.column<number>("DELETE FROM clashes WHERE older = ? OR newer = ? RETURNING older", row, row);
  for (const older of olders) catalog.addPending("facts", older);
}

/** Every known clash, or those in which one note is the older. */
export function knownClashes({ db }: Catalog, older?: number): KnownClash[] {
  const rows =
    older === undefined
      ? db.column<string>("SELECT data FROM clashes")
      : db.column<string>("SELECT data FROM clashes WHERE older = ?", older);
  return rows.map((json) => JSON.parse(json));
}
