import Database from "better-sqlite3";
import { LIMITS } from "../../notes/limits.js";
import type { Search, TranscriptEvent } from "./events.js";
import { type Json, objectOf } from "./json.js";

/** Rows of another program's database, which is opened read-only and closed when the loop ends. */
export function* rowsOf(path: string, sql: string, ...values: unknown[]): Generator<Json> {
  const database = new Database(path, { readonly: true, fileMustExist: true, timeout: 2000 });
  try {
    for (const row of database.prepare(sql).iterate(...values)) yield objectOf(row);
  } finally {
    database.close();
  }
}

/** One row for each session. A database without the table has none; one that cannot be read is a problem. */
export function sessionRows(path: string, table: string, sql: string, search: Search): Json[] {
  try {
    const hasTable = [...rowsOf(path, "SELECT 1 FROM sqlite_master WHERE name = ?", table)].length > 0;
    return hasTable ? [...rowsOf(path, sql)] : [];
  } catch (error) {
    search.problem(path, error);
    return [];
  }
}

/** A row's text is held to the same limit as a line's. */
export function withinLimit(text: string, turn: number, read: () => TranscriptEvent[]): TranscriptEvent[] {
  return text.length > LIMITS.transcriptLineBytes ? [{ kind: "skipped", reason: "too long", turn }] : read();
}
