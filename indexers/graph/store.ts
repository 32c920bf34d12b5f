import type { Database } from "../database.js";
import type { Reading } from "../metadata/record.js";
import { type Mention, mentionsOf, statedEdgesOf } from "./derive.js";
import { entityKey } from "./names.js";

/** Only what a note itself says is stored. Which entities appear together is worked out when someone asks. */
export const GRAPH_SCHEMA = `
  CREATE TABLE note_entities (note INTEGER PRIMARY KEY, time INTEGER NOT NULL, mentions TEXT NOT NULL);
  CREATE TABLE mentions (entity TEXT, time INTEGER, note INTEGER, sure INTEGER, PRIMARY KEY (entity, time, note)) WITHOUT ROWID;
  CREATE TABLE stated_edges (note INTEGER NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, relation TEXT NOT NULL, weight REAL NOT NULL);
  CREATE INDEX stated_edges_by_note ON stated_edges (note);
  CREATE INDEX stated_edges_by_source ON stated_edges (source);
  CREATE INDEX stated_edges_by_target ON stated_edges (target)`;

/**
 * Mentions are filed by block of rows, then by entity. A batch of new notes so changes a few neighbouring pages, where
 * in order of entity alone it would change a page for each mention.
 */
const BLOCK_ROWS = 2048;

const filedAs = (row: number, key: string): string => `${Math.floor(row / BLOCK_ROWS)}\t${key}`;

/** A mention's key, less its block, in SQL. */
export const MENTIONED_KEY = "substr(entity, instr(entity, char(9)) + 1)";

/** Every value of `mentions.entity` under which a key may be filed. */
export function filings(key: string, lastRow: number): string[] {
  return Array.from({ length: lastRow / BLOCK_ROWS + 1 }, (_, block) => filedAs(block * BLOCK_ROWS, key));
}

export function putEntities(db: Database, row: number, { record, passages }: Omit<Reading, "facets">): void {
  const edges = statedEdgesOf(record);
  const mentions = mentionsOf(record, passages, edges);
  if (mentions.length === 0) return;
  const time = Date.parse(record.time);
  db.run("INSERT INTO note_entities VALUES (?, ?, ?)", row, time, JSON.stringify(mentions));
  for (const [key, , type] of mentions)
    db.run(
      "INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?)",
      filedAs(row, key),
      time,
      row,
      Number(type !== "opener"),
    );
  for (const { from, to, relation, weight } of edges)
    db.run("INSERT INTO stated_edges VALUES (?, ?, ?, ?, ?)", row, entityKey(from), entityKey(to), relation, weight);
}

export function clearEntities(db: Database, row: number): void {
  const sql = "DELETE FROM note_entities WHERE note = ? RETURNING time, mentions";
  const former = db.get<{ time: number; mentions: string }>(sql, row);
  if (!former) return;
  const mentions: Mention[] = JSON.parse(former.mentions);
  for (const [key] of mentions)
    db.run("DELETE FROM mentions WHERE entity = ? AND time = ? AND note = ?", filedAs(row, key), former.time, row);
  db.run("DELETE FROM stated_edges WHERE note = ?", row);
}
