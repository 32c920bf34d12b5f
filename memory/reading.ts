import { basename } from "node:path";
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { visibleTo } from "../access/caller.js";
import { conditionOf, type Filter, facet } from "../indexers/filter.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { select } from "../indexers/metadata/selection.js";
import { StillroomError } from "../notes/errors.js";
import { withoutEmbeddedData } from "../notes/hidden.js";
import { withoutMuted } from "../notes/muting.js";
import { readNoteBytes } from "../notes/note.js";
import { decodeText, sliceWhole } from "../notes/text.js";
import { walk } from "../notes/walk.js";
import { defineOperation, type Session } from "./operation.js";

const MAX_REPLY_CHARS = 200_000;

export const textSchema = z.object({
  file: z.string(),
  path: z.string(),
  docid: z.string(),
  title: z.string(),
  text: z.string(),
});

export const lineFields = {
  maxLines: z.int().min(1).optional().describe("The most lines to give. Default: to the end."),
  lineNumbers: z.boolean().default(true).describe("Put its number before each line."),
};

interface Lines {
  fromLine?: number;
  maxLines?: number;
  lineNumbers?: boolean;
}

export const docidOf = (note: NoteRecord): string => `#${note.sha.slice(0, 6)}`;

export const getNote = defineOperation({
  summary: "Read a note, or some of its lines. Pick this after a search, with the hit's file and line.",
  access: "read",
  input: z.object({
    file: z
      .string()
      .min(1)
      .max(4096)
      .describe("A path, collection/path or #docid, with :from or :from:count if you like."),
    fromLine: z.int().min(1).optional().describe("The first line to give, counted from 1."),
    ...lineFields,
  }),
  output: textSchema,
  async run(session, { file, fromLine, maxLines, lineNumbers }) {
    const whole = findNote(session, file);
    const [, name = file, from, count] = (!whole && /^(.+?):(\d+)(?::(\d+))?$/s.exec(file)) || [];
    const note = whole ?? findNote(session, name);
    if (!note) throw notFound(session, name);
    return textToShow(session, note, {
      fromLine: fromLine ?? (Number(from) || 1),
      maxLines: maxLines ?? (Number(count) || undefined),
      lineNumbers,
    });
  },
});

function readable({ caller }: Session): Filter {
  return visibleTo(caller, { includeSuperseded: true });
}

/** Only the index is consulted, so no path leads to a file that is not a note, or that the caller may not see. */
export function findNote(session: Session, reference: string): NoteRecord | undefined {
  const { metadata } = session.indexes;
  const named = metadata.resolve(reference.replace(/^qmd:\/\//, ""), readable(session));
  const docid = /^#?([0-9a-f]{6})$/i.exec(reference)?.[1]?.toLowerCase();
  if (named || !docid) return named;
  return metadata.list(visibleTo(session.caller, { includeSuperseded: true, where: facet("docid", docid) }), {
    limit: 1,
  })[0];
}

/** A note's text as it is on disk now, less embedded data and the lines that were forgotten. */
export async function currentText({ indexes: { settings } }: Session, note: NoteRecord): Promise<string> {
  // The file may have become a link to somewhere else since it was indexed.
  const found = settings.collections.flatMap((collection) => [...walk(collection, settings.collections, note.path)]);
  if (!found.some(({ kind, path }) => kind === "note" && path === note.path)) {
    throw new StillroomError("not_found", `${note.file} is no longer there to be read.`);
  }
  const text = decodeText(await readNoteBytes(note.path)).replace(/\r\n?/g, "\n");
  return withoutEmbeddedData(note.standing.muted.length > 0 ? withoutMuted(text, note.standing.muted) : text);
}

export async function textToShow(
  session: Session,
  note: NoteRecord,
  { fromLine = 1, maxLines, lineNumbers }: Lines,
): Promise<z.output<typeof textSchema>> {
  const all = (await currentText(session, note)).replace(/\n$/, "").split("\n");
  const lines = all.slice(fromLine - 1, maxLines && fromLine - 1 + maxLines);
  const shown = (lineNumbers ? lines.map((line, nth) => `${fromLine + nth}: ${line}`) : lines).join("\n");
  const text =
    shown.length > MAX_REPLY_CHARS
      ? `${sliceWhole(shown, MAX_REPLY_CHARS)}\n[Cut here. Use fromLine for the rest of ${all.length} lines.]`
      : shown;
  return { file: note.file, path: note.path, docid: docidOf(note), title: note.title, text };
}

export function visibleNames(session: Session): { row: number; path: string; files: string[] }[] {
  const { metadata } = session.indexes;
  const visible = select(metadata, conditionOf(readable(session)));
  return metadata.names().filter(({ row }) => visible.has(row));
}

export function notFound(session: Session, name: string): StillroomError {
  const wanted = basename(name).toLowerCase().slice(0, 100);
  const apart = visibleNames(session).map(({ path, files }) => ({
    file: files[0],
    edits: distance(wanted, basename(path).toLowerCase()),
  }));
  const near = apart.filter(({ edits }) => edits <= Math.max(3, wanted.length / 4)).sort((a, b) => a.edits - b.edits);
  const hint =
    near.length > 0
      ? ` Did you mean: ${near
          .slice(0, 5)
          .map(({ file }) => file)
          .join(", ")}?`
      : "";
  return new StillroomError("not_found", `Note not found: ${name}.${hint}`, { field: "file" });
}
