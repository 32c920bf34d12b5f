import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { textOf } from "../notes/note.js";
import { sentencePieces } from "../notes/sentences.js";
import { shorten } from "../notes/text.js";
import { cachePerNote } from "./note-cache.js";
import type { Excerpt } from "./snippet.js";
import { rootsOf } from "./vocabulary.js";

/** One sentence that a person said, or that a short working note states. */
export interface Remark {
  note: NoteRecord;
  line: number;
  sentence: string;
  /** The sentence with its neighbours, as it is quoted. */
  quotation: string;
  roots: Set<string>;
  /** The length of the paragraph that it is in. */
  messageChars: number;
}

/** A note's remarks, under each of their words' roots. */
export type RemarksByRoot = Map<string, Remark[]>;

/** Opens what the person typed, in a digest or an episode. A correction may name what it stopped, in code marks. */
export const USER_LABEL = /^(?:- )?user(?: \((?:[^`)]|(`+).*?\1)*\))?: /i;
/** Opens a line of anyone's part in a dialogue. */
export const SPEAKER_LABEL = /^(?:- )?(?:user|agent|assistant|pasted|system|tool)(?: \((?:[^`)]|(`+).*?\1)*\))?: /i;

const QUOTATION_CHARS = 240;
/** A longer working note is a document, and states no single thing. */
const BRIEF_BYTES = 1500;

/** Whether the note is a dialogue: a digest, or a raw episode. */
export function isDialogue(note: NoteRecord): boolean {
  return note.folderTier !== undefined && (note.tier === "session" || note.kind === "episode");
}

/** Whether the note is a lesson or a short memory, as against a document. */
export function isStatement(note: NoteRecord): boolean {
  const isBrief = note.bodySize <= BRIEF_BYTES || note.promotedFrom.length > 0;
  return note.folderTier === "working" && !isDialogue(note) && isBrief;
}

/** A note's indexed lines. Muted ones are not among them, and a line that was cut between passages comes in pieces. */
export function linesOf(metadata: MetadataIndex, note: NoteRecord): Excerpt[] {
  return metadata
    .sections(note.row)
    .flatMap(({ passages }) => passages)
    .flatMap(({ line, text }) => text.split("\n").map((row, nth) => ({ line: line + nth, text: row })))
    .filter(({ text }) => text.trim() !== "");
}

/** Leaves out headings, pasted text, and a lesson's `When:` and quotations. */
export function isStating({ text }: Excerpt): boolean {
  return !/^(?:#|>|When: |- Pasted: )/.test(text);
}

function spokenLines(metadata: MetadataIndex, note: NoteRecord): Excerpt[] {
  // A lesson is a job's wording of a session, and the person's own words are in that session's digest.
  if (isStatement(note)) return note.promotedFrom.length > 0 ? [] : linesOf(metadata, note).filter(isStating);
  if (!isDialogue(note)) return [];
  const isEpisode = note.kind === "episode";
  const role = textOf(note.fields.role) ?? textOf(Object(note.fields.metadata).role) ?? "user";
  let isUser = isEpisode && /^(?:user|human)$/i.test(role);
  let previous = 0;
  return linesOf(metadata, note).flatMap(({ line, text }) => {
    // In an episode a speaker goes on until the next is named. In a digest each line names its own.
    if (isEpisode ? SPEAKER_LABEL.test(text) : line !== previous) isUser = USER_LABEL.test(text);
    previous = line;
    return isUser ? { line, text: text.replace(USER_LABEL, "") } : [];
  });
}

function remarksIn(metadata: MetadataIndex, note: NoteRecord): Remark[] {
  return spokenLines(metadata, note).flatMap(({ line, text }) =>
    sentencePieces(text).map((sentence, nth, all) => {
      const around =
        [text, sentence + (all[nth + 1] ?? "")].find(({ length }) => length <= QUOTATION_CHARS) ?? sentence;
      return {
        note,
        line,
        sentence,
        quotation: shorten(around.trim(), QUOTATION_CHARS),
        roots: rootsOf(sentence),
        messageChars: text.length,
      };
    }),
  );
}

function remarksByRoot(metadata: MetadataIndex, note: NoteRecord): RemarksByRoot {
  const byRoot: RemarksByRoot = new Map();
  for (const remark of remarksIn(metadata, note)) {
    for (const root of remark.roots) if (!byRoot.get(root)?.push(remark)) byRoot.set(root, [remark]);
  }
  return byRoot;
}

/** The remarks of the notes that were last asked for. */
export const cachedRemarks = cachePerNote(remarksByRoot, { maxSize: 200_000, sizeCalculation: ({ size }) => size + 1 });
