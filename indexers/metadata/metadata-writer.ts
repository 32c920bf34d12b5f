import { facet } from "../filter.js";
import { clearEntities, putEntities } from "../graph/store.js";
import type { MetadataIndex, Problem } from "./metadata-index.js";
import type { Reading } from "./record.js";
import { chooseTarget, Namesakes, nameOf, namesOf, referencesOf } from "./references.js";
import { dependants, successorOf } from "./retirement.js";
import { PASSAGES_PER_SECTION, sectionId, sectionRange } from "./sections.js";

/** A name that more notes than this share, such as README, is resolved once for a scan and not once for each note. */
const FEW_NAMESAKES = 4;

/** Adds or replaces a note. Call it, and `removeNote`, inside a transaction. */
export function putNote(index: MetadataIndex, { record, passages, facets }: Reading, stamp: string): void {
  const { db } = index;
  const known = db.value<number>("SELECT row FROM notes WHERE path = ?", record.path);
  const formerNames = known === undefined ? [] : clearNote(index, known);
  const expires = record.expires === "never" ? undefined : record.expires;
  const row = db.run(
    `INSERT INTO notes (row, path, key, stamp, edition, created, day, time, saved, expires, expires_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[known, record.path, record.key, stamp, record.edition],
    ...[record.created, record.day, record.time, record.modifiedAt, expires, record.leavesAt],
  );
  db.run("INSERT INTO records VALUES (?, ?)", row, JSON.stringify(record));
  for (const facet of facets) db.run("INSERT OR IGNORE INTO facets VALUES (?, ?)", facet, row);
  for (let position = 0; position < passages.length; position += PASSAGES_PER_SECTION) {
    const section = passages.slice(position, position + PASSAGES_PER_SECTION);
    db.run("INSERT INTO sections VALUES (?, ?)", sectionId(row, position), JSON.stringify(section));
  }
  for (const { relation, reference } of referencesOf(record)) {
    const isPutOff = putOffIfCommon(index, nameOf(reference));
    const target = isPutOff ? undefined : chooseTarget(reference, index.namesakes(reference), record)?.row;
    db.run("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", row, relation, reference, nameOf(reference), target);
    if (relation === "supersedes") updateRetirement(index, target);
  }
  putEntities(db, row, { record, passages });
  relink(index, [...formerNames, ...namesOf(record)]);
  updateDependants(index, record);
  if (known !== undefined || record.problems.length > 0)
    setProblem(index, record.path, "malformed", record.problems.join("; "));
  announce(index, row);
}

export function removeNote(index: MetadataIndex, path: string): void {
  const row = index.db.value<number>("SELECT row FROM notes WHERE path = ?", path);
  index.db.run("DELETE FROM problems WHERE path = ?", path);
  if (row === undefined) return;
  const names = clearNote(index, row);
  // Another note may be given this row before the references to a common name are resolved again.
  index.db.run("UPDATE edges SET target = NULL WHERE target = ?", row);
  relink(index, names);
  announce(index, row);
}

/** An empty message clears the problem. */
export function setProblem(index: MetadataIndex, path: string, kind: Problem["kind"], message: string): void {
  if (message) index.db.run("INSERT OR REPLACE INTO problems VALUES (?, ?, ?)", path, kind, message);
  else index.db.run("DELETE FROM problems WHERE path = ? AND kind = ?", path, kind);
}

/** Drops what was derived from a note, and returns the names that it had. */
function clearNote(index: MetadataIndex, row: number): string[] {
  const { db } = index;
  const former = index.byRow(row);
  const superseded = index.targets(row, "supersedes");
  db.run("DELETE FROM notes WHERE row = ?", row);
  db.run("DELETE FROM records WHERE note = ?", row);
  db.run("DELETE FROM facets WHERE note = ?", row);
  db.run("DELETE FROM sections WHERE id BETWEEN ? AND ?", ...sectionRange(row));
  db.run("DELETE FROM edges WHERE source = ?", row);
  clearEntities(db, row);
  for (const older of superseded) updateRetirement(index, older.row);
  if (former) updateDependants(index, former);
  return former ? namesOf(former) : [];
}

/** A note came or went under these names, so references to them may now mean another note, or none. */
function relink(index: MetadataIndex, names: readonly string[]): void {
  for (const name of new Set(names)) {
    const isReferred = index.db.value("SELECT 1 FROM edges WHERE name = ? LIMIT 1", name);
    if (isReferred && !putOffIfCommon(index, name)) resolveName(index, name);
  }
}

function putOffIfCommon({ db }: MetadataIndex, name: string): boolean {
  const sql = `SELECT 1 FROM facets WHERE facet = ? LIMIT 1 OFFSET ${FEW_NAMESAKES}`;
  if (!db.value(sql, facet("name", name))) return false;
  db.run("INSERT OR IGNORE INTO unresolved VALUES (?)", name);
  return true;
}

/** Resolves the references that `putNote` and `removeNote` put off, also in a process that was killed since. */
export function resolveCommonNames(index: MetadataIndex): void {
  const { db } = index;
  for (const name of db.column<string>("SELECT name FROM unresolved")) {
    db.write(() => {
      resolveName(index, name);
      db.run("DELETE FROM unresolved WHERE name = ?", name);
    });
  }
}

function resolveName(index: MetadataIndex, name: string): void {
  type Edge = { rowid: number; source: number; relation: string; reference: string; target: number | null };
  const edges = index.db.all<Edge>("SELECT rowid, * FROM edges WHERE name = ?", name);
  const namesakes = new Namesakes(edges[0] ? index.namesakes(edges[0].reference) : []);
  for (const edge of edges) {
    const target = namesakes.choose(edge.reference, index.byRow(edge.source))?.row ?? null;
    if (target === edge.target) continue;
    index.db.run("UPDATE edges SET target = ? WHERE rowid = ?", target, edge.rowid);
    if (edge.relation === "supersedes") for (const row of [edge.target, target]) updateRetirement(index, row);
  }
}

/** A note is retired from the day of the first note that supersedes it. */
function updateRetirement(index: MetadataIndex, row: number | null | undefined): void {
  const note = index.db.get<{ key: string; path: string }>("SELECT key, path FROM notes WHERE row = ?", row);
  if (note) updateDependants(index, note);
}

function updateDependants(index: MetadataIndex, note: { key: string; path: string }): void {
  const sql = `UPDATE notes SET retired = ?, superseded_by = ?
    WHERE row = ? AND (retired IS NOT ? OR superseded_by IS NOT ?) RETURNING row`;
  for (const row of dependants(index.db, note)) {
    const { day, row: newer } = successorOf(index.db, row) ?? {};
    if (index.db.value(sql, day, newer, row, day, newer)) announce(index, row);
  }
}

/** Moves the note to the end of the change feed. */
export function announce(index: MetadataIndex, row: number): void {
  index.db.run("INSERT OR REPLACE INTO feed (note) VALUES (?)", row);
}
