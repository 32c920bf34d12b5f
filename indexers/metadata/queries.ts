// Queries that need only a few columns of many notes, and so load no whole record.
import type { Facet } from "../filter.js";
import type { MetadataIndex } from "./metadata-index.js";
import type { Selection } from "./selection.js";

export function anyNoteHas({ db }: MetadataIndex, facet: Facet): boolean {
  return db.value("SELECT 1 FROM facets WHERE facet = ? LIMIT 1", facet) !== undefined;
}

/** The values that a facet, such as `project`, has among these notes. */
export function valuesAmong({ db }: MetadataIndex, name: string, among: Selection): string[] {
  const isAmong = (facet: string, limit: number): boolean =>
    db.column<number>("SELECT note FROM facets WHERE facet = ? LIMIT ?", facet, limit).some((row) => among.has(row));
  return db
    .column<string>("SELECT DISTINCT facet FROM facets WHERE facet >= ? AND facet < ?", `${name}:`, `${name};`)
    .filter((facet) => isAmong(facet, 10) || isAmong(facet, -1))
    .map((facet) => facet.slice(name.length + 1));
}

/** The identities of these rows, in their order. */
export function keysOfRows({ db }: MetadataIndex, rows: readonly number[]): string[] {
  return db.column("SELECT notes.key FROM json_each(?) CROSS JOIN notes ON row = value", JSON.stringify(rows));
}

/** The notes that were created from one instant until before another, oldest first. */
export function rowsCreated({ db }: MetadataIndex, from: string, before: string): number[] {
  return db.column("SELECT row FROM notes WHERE time >= ? AND time < ? ORDER BY time", from, before);
}

/** Every note whose path sorts after this one, in that order. */
export function* rowsAfterPath({ db }: MetadataIndex, start: string): Generator<number> {
  const sql = "SELECT row, path FROM notes WHERE path > ? ORDER BY path LIMIT 1000";
  for (let after: string | undefined = start; after !== undefined; ) {
    const page: { row: number; path: string }[] = db.all(sql, after);
    yield* page.map(({ row }) => row);
    after = page.at(-1)?.path;
  }
}

export function rowsUsedSince(index: MetadataIndex, time: string): number[] {
  return rowsByStanding(index, "standing ->> 'lastUsed' >= ?", time);
}

export function dislikedRows(index: MetadataIndex): number[] {
  return rowsByStanding(index, "standing ->> 'down' > standing ->> 'up'");
}

export function outdatedRows(index: MetadataIndex): number[] {
  return rowsByStanding(index, "standing ->> 'outdatedBy' IS NOT NULL");
}

/** Oldest first. */
function rowsByStanding({ db }: MetadataIndex, test: string, ...values: unknown[]): number[] {
  return db.column(
    `SELECT row FROM standings CROSS JOIN notes USING (key) WHERE ${test} ORDER BY time, path`,
    ...values,
  );
}

/** A note's links that lead somewhere, each as its text has it. */
export function resolvedLinks({ db }: MetadataIndex, row: number): { reference: string; target: number }[] {
  return db.all("SELECT reference, target FROM edges WHERE source = ? AND relation = 'links' AND target NOTNULL", row);
}

/** How far the scan of the notes has come. */
export function scanState({ db }: MetadataIndex): { hasFinishedOnce: boolean; unread: number } {
  return { hasFinishedOnce: db.state("scanned") === true, unread: db.state("unread") ?? 0 };
}

/** The runs that wrote, marked or settled something, the latest first. */
export function runsThatChanged({ db }: MetadataIndex): string[] {
  return db.column(`SELECT run FROM events WHERE run NOTNULL AND +event IN ('write', 'outdate', 'settle')
    GROUP BY run ORDER BY max(seq) DESC`);
}

/** The entries that were read from one file of the journal, as JSON, in order. */
export function journalLinesOf({ db }: MetadataIndex, file: string): string[] {
  return db.column("SELECT entry FROM events WHERE file = ? ORDER BY seq", file);
}
