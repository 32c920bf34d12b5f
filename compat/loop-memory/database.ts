import { open, stat } from "node:fs/promises";
import Sqlite from "better-sqlite3";
import { z } from "zod";
import { messageOf, StillroomError } from "../../memory/public.js";
import type { ExportFile } from "../dialect.js";
import { edgeLines, memoryLine, memoryRow, pageLine, pageRow, relationRow } from "./lines.js";

const SQLITE_MAGIC = "SQLite format 3\0";

/** Reads a Loop Memory database, and leaves it as it is. Each row keeps its id, so loading it again changes nothing. */
export async function readDatabase({ path }: ExportFile): Promise<string[] | undefined> {
  if (!(await isSqlite(path))) return undefined;
  const db = new Sqlite(path, { readonly: true });
  try {
    const tables = db.prepare("SELECT name FROM sqlite_master").pluck().all();
    if (!["memories", "sessions", "wiki_pages"].every((table) => tables.includes(table))) return undefined;
    const rows = <Row>(schema: z.ZodType<Row>, from: string): Row[] =>
      z.array(schema).parse(db.prepare(`SELECT * FROM ${from}`).all());
    const signals = "SELECT memory_id, recall_count, positive, negative, last_recalled_at FROM memory_signals";
    const memories = rows(memoryRow, `memories LEFT JOIN (${signals}) ON memory_id = id ORDER BY created_at, id`);
    const replaced = new Map<string | undefined, string[]>();
    for (const { id, superseded_by } of memories)
      if (!replaced.get(superseded_by)?.push(id)) replaced.set(superseded_by, [id]);
    return [
      ...memories.map((row) => memoryLine(row, replaced.get(row.id))),
      ...rows(pageRow, "wiki_pages ORDER BY id").map(pageLine),
      ...edgeLines(rows(relationRow, "relations ORDER BY id")),
    ].map((line) => JSON.stringify(line));
  } catch (cause) {
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new StillroomError("invalid_input", `${path} cannot be read as a Loop Memory database: ${reason}`, { cause });
  } finally {
    db.close();
  }
}

/** Leaves a pipe unread, since what was taken from it would be lost to the next format. */
async function isSqlite(path: string): Promise<boolean> {
  if (!(await stat(path)).isFile()) return false;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(SQLITE_MAGIC.length)).finally(() => file.close());
  return buffer.toString() === SQLITE_MAGIC;
}
