import { z } from "zod";
import {
  fingerprint,
  folderOf,
  type NoteLine,
  parseJson,
  renderNote,
  scopeFields,
  slugify,
} from "../../memory/public.js";

// Loop Memory's rows, from its database or from a bundle, as lines for the `import` operation.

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
/** In the database, a list is JSON text. */
const list = z.preprocess(
  (given) => (typeof given === "string" ? parseJson(given || "[]") : (given ?? [])),
  z.array(z.coerce.string()),
);
const shared = { id: z.string(), created_at: z.number(), updated_at: number, importance: number, tags: list };

export const memoryRow = z.object({
  ...{ ...shared, text: z.string(), kind: text, source: text, session_id: text, ttl: number, invalid_at: number },
  ...{ agent_id: text, user_id: text, external_id: text, subject_key: text, superseded_by: text },
  ...{ recall_count: number, positive: number, negative: number, last_recalled_at: number },
});
export const pageRow = z.object({
  ...{ ...shared, slug: z.string(), title: text, body: text, summary: text, scope: text, version: number },
});
export const relationRow = z.object({
  src: z.string(),
  dst: z.string(),
  kind: z.string(),
  weight: number,
  evidence_ids: list,
});

const timeAt = (seconds?: number): string | undefined =>
  seconds === undefined ? undefined : new Date(seconds * 1000).toISOString();

export function memoryLine(row: z.output<typeof memoryRow>, supersedes?: string[]): NoteLine {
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

export function pageLine(row: z.output<typeof pageRow>): NoteLine {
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

export function edgeLines(rows: readonly z.output<typeof relationRow>[]): object[] {
  return rows
    .filter(({ kind }) => !DERIVED.includes(kind))
    .map(({ src, dst, kind, weight, evidence_ids }) => ({
      type: "edge",
      from: src,
      to: dst,
      relation: kind,
      weight,
      evidence: evidence_ids[0],
    }));
}
