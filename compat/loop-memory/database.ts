import { open, stat } from "node:fs/promises";
import Sqlite from "better-sqlite3";
import { z } from "zod";
import {
  fingerprint,
  folderOf,
  messageOf,
  type NoteLine,
  renderNote,
  StillroomError,
  scopeFields,
  slugify,
} from "../../memory/public.js";
import type { ExportFile } from "../dialect.js";

const SQLITE_MAGIC = "SQLite format 3\0";
/** Edges that Loop Memory derives from the text, as Stillroom does for itself. */
const DERIVED = ["co_occurs_with", "mentions"];

// Older versions lack some columns, so any but the first few may be absent.
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const number = z
  .number()
  .nullish()
  .transform((value) => value ?? undefined);
const list = text.transform((json) => z.array(z.coerce.string()).parse(JSON.parse(json ?? "[]")));
const shared = { id: z.string(), created_at: z.number(), updated_at: number, importance: number, tags: list };

const memoryRow = z.object({
  ...{ ...shared, text: z.string(), kind: text, source: text, session_id: text, ttl: number, invalid_at: number },
  ...{ agent_id: text, user_id: text, external_id: text, subject_key: text, superseded_by: text },
  ...{ recall_count: number, positive: number, negative: number, last_recalled_at: number },
});
const pageRow = z.object({
  ...{ ...shared, slug: z.string(), title: text, body: text, summary: text, scope: text, version: number },
});
const relationRow = z.object({
  src: z.string(),
  dst: z.string(),
  kind: z.string(),
  weight: number,
  evidence_ids: list,
});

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
    const stated = rows(relationRow, "relations ORDER BY id").filter(({ kind }) => !DERIVED.includes(kind));
    return [
      ...memories.map((row) => memoryLine(row, replaced.get(row.id))),
      ...rows(pageRow, "wiki_pages ORDER BY id").map(pageLine),
      ...stated.map(({ src, dst, kind, weight, evidence_ids }) => ({
        ...{ type: "edge", from: src, to: dst, relation: kind, weight, evidence: evidence_ids[0] },
      })),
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

const timeAt = (seconds?: number): string | undefined =>
  seconds === undefined ? undefined : new Date(seconds * 1000).toISOString();

function memoryLine(row: z.output<typeof memoryRow>, supersedes?: string[]): NoteLine {
  const { id, kind, importance, tags, source, external_id, session_id, created_at, ttl } = row;
  const scope = { agent: row.agent_id, user: row.user_id };
  // A row is stamped invalid when it is superseded too, and then stays as history.
  const lapse = row.superseded_by ? undefined : row.invalid_at;
  const fields = {
    ...{ id, tier: "working", ...scopeFields(scope), kind, created: timeAt(created_at), external_id },
    ...{ subject: row.subject_key, supersedes, tags, source, importance },
    expires: timeAt(lapse ?? (ttl ? created_at + ttl : undefined)),
    metadata: session_id && { session_id },
  };
  const { recall_count: uses = 0, positive: up = 0, negative: down = 0 } = row;
  return {
    type: "note",
    folder: "working",
    // Its words are not in the name, since only a note's text is redacted.
    path: ["loop-memory", ...folderOf(scope), `${slugify(kind ?? "", 20) || "memory"}-${fingerprint(id)}.md`]
      .filter(Boolean)
      .join("/"),
    text: renderNote(fields, row.text),
    modified: timeAt(row.updated_at),
    standing: { up, down, uses, lastUsed: timeAt(row.last_recalled_at) },
  };
}

function pageLine(row: z.output<typeof pageRow>): NoteLine {
  const { id, slug, title, tags, importance, summary, scope, version } = row;
  const fields = { id, tier: "distilled", title, created: timeAt(row.created_at), tags, importance };
  const isPlain = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,60}$/u.test(slug);
  return {
    type: "note",
    folder: "distilled",
    path: `loop-memory/${isPlain ? slug : `${slugify(slug, 40)}-${fingerprint(slug)}`}.md`,
    text: renderNote({ ...fields, metadata: { summary, scope, version } }, row.body ?? summary ?? ""),
    modified: timeAt(row.updated_at),
  };
}
