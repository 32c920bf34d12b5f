import { documentOf, type TermDocument } from "../indexers/fulltext/document.js";
import type { Indexes } from "../indexers/indexes.js";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { chooseTarget } from "../indexers/metadata/references.js";
import { noteOfSection, positionOfSection } from "../indexers/metadata/sections.js";
import { linksOf } from "../notes/note.js";
import type { Passage } from "../notes/passages.js";

/** A section that might answer the query. */
export interface Candidate {
  note: NoteRecord;
  /** The place in the note of its first passage. */
  position: number;
  terms: TermDocument;
  /** Read on demand, since most candidates are scored on their terms alone and never shown. */
  passages(): Passage[];
  /** Passages that lost a line, and whose stored vector no longer speaks for them. */
  altered?: Set<number>;
}

/** Those of the sections whose notes still exist. */
export function loadCandidates({ metadata, fulltext }: Indexes, sections: readonly number[]): Candidate[] {
  const notes = new Map(metadata.byRows(sections.map(noteOfSection)).map((note) => [note.row, note]));
  const documents = fulltext.documents(sections);
  return sections.flatMap((section) => {
    const note = notes.get(noteOfSection(section));
    return note ? candidateOf(metadata, note, section, documents.get(section)) : [];
  });
}

function candidateOf(metadata: MetadataIndex, note: NoteRecord, section: number, stored?: TermDocument): Candidate {
  let loaded: Passage[] | undefined;
  const passages = (): Passage[] => {
    loaded ??= metadata.section(section) ?? [];
    return loaded;
  };
  const position = positionOfSection(section);
  if (note.tier === "distilled" && metadata.hasRetiredSource(note.row)) {
    const current = passages().map((passage) => ({
      ...passage,
      text: withoutRetiredLines(metadata, note, passage.text),
    }));
    const altered = new Set(current.flatMap(({ text }, nth) => (text === passages()[nth]?.text ? [] : nth)));
    return { note, position, terms: documentOf(note, current), passages: () => current, altered };
  }
  return { note, position, terms: stored ?? documentOf(note, passages()), passages };
}

export function passageOf({ candidate, place }: { candidate: Candidate; place: number }): Passage {
  return candidate.passages()[place] ?? { line: 1, headings: [], text: "" };
}

/** The notes that a distilled page's line was made from: those that it links to, of the page's own sources. */
export function sourcesOf(metadata: MetadataIndex, page: NoteRecord, line: string): NoteRecord[] {
  if (page.tier !== "distilled" || page.promotedFrom.length === 0) return [];
  return linksOf(line).flatMap((link) => chooseTarget(link, metadata.namesakes(link), page) ?? []);
}

/** No job edits a distilled page, so a fact that was superseded since is blanked here until the next page is made. */
function withoutRetiredLines(metadata: MetadataIndex, page: NoteRecord, text: string): string {
  return text.replace(/^.+$/gm, (line) => {
    const sources = sourcesOf(metadata, page, line);
    const gone = sources.filter(({ retired, standing }) => retired || standing.forgotten).length;
    // Each source of a list item says all of it. A summary's sentence needs every one of its own.
    return gone > 0 && (gone === sources.length || !line.startsWith("- ")) ? "" : line;
  });
}
