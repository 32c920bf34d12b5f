import picomatch from "picomatch";
import { z } from "zod";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { defineOperation, type Session } from "../../memory/operation.js";
import { findNote, lineFields, notFound, textSchema, textToShow, visibleNames } from "../../memory/reading.js";
import { StillroomError } from "../../notes/errors.js";

const MAX_NOTES = 100;

export const getNotes = defineOperation({
  summary: "Read several notes at once. Pick this when you know their names or folder.",
  access: "read",
  input: z.object({
    pattern: z
      .string()
      .min(1)
      .max(4096)
      .describe("A glob over collection/path, or a comma-separated list of paths and docids."),
    maxBytes: z.int().min(1).default(10_240).describe("Larger notes are named and skipped."),
    ...lineFields,
  }),
  output: z.object({ notes: z.array(textSchema), skipped: z.array(z.string()) }),
  async run(session, { pattern, maxBytes, ...lines }) {
    const names =
      findNote(session, pattern) || /\{.*,.*\}/.test(pattern)
        ? [pattern]
        : pattern.split(",").map((name) => name.trim());
    const found = names.filter(Boolean).map((name) => ({ name, notes: matching(session, name) }));
    const notes = [...new Map(found.flatMap(({ notes }) => notes.map((note) => [note.row, note]))).values()];
    if (notes.length === 0) throw notFound(session, pattern);
    const skipped = found.filter(({ notes }) => notes.length === 0).map(({ name }) => `No note matches ${name}.`);
    if (notes.length > MAX_NOTES) skipped.push(`Only the first ${MAX_NOTES} notes are shown. Narrow the pattern.`);
    const texts: z.output<typeof textSchema>[] = [];
    for (const note of notes.slice(0, MAX_NOTES)) {
      if (note.bodySize > maxBytes)
        skipped.push(`${note.file} has ${note.bodySize} bytes, more than maxBytes. Use get.`);
      else
        await textToShow(session, note, lines).then(
          (text) => texts.push(text),
          () => skipped.push(`${note.file} could not be read.`),
        );
    }
    return { notes: texts, skipped };
  },
});

function matching(session: Session, name: string): NoteRecord[] {
  const exact = findNote(session, name);
  if (exact || !/[*?[{]/.test(name)) return exact ? [exact] : [];
  if (name.split("*").length > 12)
    throw new StillroomError("too_large", "A glob may have at most 11 stars.", { field: "pattern" });
  const matches = picomatch(name.replace(/^qmd:\/\//, "").normalize("NFC"), { noextglob: true });
  const spellings = ({ path, files }: { path: string; files: string[] }): string[] => [
    path,
    ...files,
    ...files.map((file) => file.replace(/^[^/]*\//, "")),
  ];
  const rows = visibleNames(session).filter((note) =>
    spellings(note).some((spelling) => matches(spelling.normalize("NFC"))),
  );
  return rows.slice(0, MAX_NOTES + 1).flatMap(({ row }) => session.indexes.metadata.byRow(row) ?? []);
}
