import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { z } from "zod";
import { narrowed, visibleTo } from "../../access/caller.js";
import { conditionOf, facet } from "../../indexers/filter.js";
import { rowsAfterPath } from "../../indexers/metadata/queries.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { select } from "../../indexers/metadata/selection.js";
import { codeOf } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { withoutMuted } from "../../notes/muting.js";
import { pathWithin } from "../../notes/paths.js";
import { decodeText, sha256 } from "../../notes/text.js";
import { limitInput, scopeInput } from "../inputs.js";
import { idInput, isVisible } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { FOLDERS, folderPath, type NoteLine } from "./line.js";

export const MAX_LINES = 500;
/** Escaped once more inside a request, a page of this size still fits one `import`. */
export const PAGE_BYTES = LIMITS.requestBytes / 4;

export const exportNotes = defineOperation({
  summary: "A page of Stillroom's own notes as JSON lines, which `import` takes back. What was forgotten is left out.",
  access: "read",
  input: z.object({
    cursor: idInput.optional().describe("The `next` of the page before."),
    ...scopeInput.shape,
    limit: limitInput(MAX_LINES, MAX_LINES),
  }),
  output: z.object({ lines: z.array(z.string()), next: z.string().optional().describe("Absent on the last page.") }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const lines: string[] = [];
    let [bytes, next] = [0, input.cursor];
    for (const note of notesAfter(session, input.cursor ?? "")) {
      const line = lines.length < input.limit ? await lineOf(session, note) : "";
      if (line === undefined) continue;
      bytes += Buffer.byteLength(line);
      if (lines.length >= input.limit || (lines.length > 0 && bytes > PAGE_BYTES)) return { lines, next };
      lines.push(line);
      next = note.path;
    }
    return { lines };
  },
});

function* notesAfter({ indexes: { metadata }, caller }: Session, start: string): Generator<NoteRecord> {
  const where = { any: FOLDERS.map((folder) => facet("folder", folder)) };
  const wanted = select(metadata, conditionOf(visibleTo(caller, { includeSuperseded: true, where })));
  for (const row of rowsAfterPath(metadata, start)) if (wanted.has(row)) yield* metadata.byRows([row]);
}

/** Undefined for a note that has gone, or left the caller's scope, since it was indexed. */
async function lineOf(session: Session, known: NoteRecord): Promise<string | undefined> {
  const { indexes } = session;
  const bytes = readIfThere(known.path);
  if (!bytes) return undefined;
  const isAsIndexed = sha256(bytes) === known.sha;
  if (!isAsIndexed) await indexes.refresh([known.path]);
  const note = isAsIndexed ? known : indexes.metadata.byPath(known.path);
  if (!note?.folderTier || !isVisible(session, note)) return undefined;
  const { up, down, uses, lastUsed, muted } = note.standing;
  const text = isUtf8(bytes) ? bytes.toString() : decodeText(bytes);
  const line: NoteLine = {
    type: "note",
    folder: note.folderTier,
    path: pathWithin(folderPath(indexes.settings.paths, note.folderTier), note.path) ?? "",
    text: muted.length > 0 ? withoutMuted(text, muted) : text,
    modified: note.modifiedAt,
    standing: up + down + uses > 0 ? { up, down, uses, lastUsed } : undefined,
  };
  return JSON.stringify(line);
}

/** A page is small, and hundreds of trips through the thread pool take far longer than reading it at once. */
function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
