import { readVersion } from "../../archive/versions.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { StillroomError } from "../../notes/errors.js";
import type { Fields } from "../../notes/frontmatter.js";
import { withoutMuted } from "../../notes/muting.js";
import { isPinned, listOf, parseNote, readNote, textOf } from "../../notes/note.js";
import { decodeText } from "../../notes/text.js";
import { hasSource, linesAddedByHand, wordsMark } from "./page.js";

/** What a person did to the pages that a new one supersedes, and that it must carry on. */
export interface Edits {
  /** Lines that they wrote or reworded. */
  added: string[];
  /** The marks of the lines that they deleted or reworded. */
  removed: string[];
  tags: string[];
  fields: Fields;
}

export async function editsOf(indexes: Indexes, pages: readonly NoteRecord[]): Promise<Edits> {
  const edits: Edits = { added: [], removed: [], tags: [], fields: {} };
  for (const page of pages) {
    const { body } = await readNote(page.path);
    const original = (await bodyAsWritten(indexes, page)) ?? body;
    const [present, written] = [linesOf(body), linesOf(original)];
    const carried = linesOf(linesAddedByHand(body));
    const isOwn = (line: string): boolean => !hasSource(line) || !written.includes(line) || carried.includes(line);
    edits.added.push(...linesOf(withoutMuted(present.filter(isOwn).join("\n"), page.standing.muted)));
    edits.removed.push(...written.filter((line) => hasSource(line) && !present.includes(line)).map(wordsMark));
    for (const key of ["title", "kind", "importance"]) edits.fields[key] ??= textOf(page.fields[key]);
    if (titleOf(body) !== titleOf(original)) edits.fields.title = titleOf(body);
    edits.tags.push(...listOf(page.fields.tags).filter((tag) => tag !== page.fields.topic));
    if (isPinned(page)) edits.fields.pinned = true;
  }
  return edits;
}

/** Undefined if the page is unedited, or if this machine's journal does not know how it began. */
async function bodyAsWritten({ metadata, settings }: Indexes, page: NoteRecord): Promise<string | undefined> {
  // A purge takes lines out of a page, and erases the versions that had them.
  const writes = metadata.events({ note: page.key, event: "write" });
  const sha = writes.findLast(({ actor, reason }) => actor === "distil" || reason === "purged")?.after;
  if (!sha || sha === page.sha) return undefined;
  const bytes = await readVersion(settings, sha);
  if (bytes) return parseNote(decodeText(bytes), page.path).body;
  const message = `${page.path} was edited, and stays until its first version can be read from the archive.`;
  throw new StillroomError("archive_missing", message);
}

function titleOf(body: string): string | undefined {
  return /^# (.*\S)/m.exec(body)?.[1];
}

function linesOf(body: string): string[] {
  const lines = body.split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && !/^#+ /.test(line));
}
