import { z } from "zod";
import { conditionOf, type Filter, facet, scopePart } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { type KeptSelection, select } from "../indexers/metadata/selection.js";
import { isLesson, isPinned } from "../notes/note.js";
import { sentencePieces } from "../notes/sentences.js";
import { type Bearing, bearingOn } from "./bearing.js";
import { sourcesOf } from "./candidate.js";
import { Chronology, isAfter, type Moment } from "./chronology.js";
import type { NoteCache } from "./note-cache.js";
import {
  cachedRemarks,
  isDialogue,
  isStatement,
  isStating,
  linesOf,
  type RemarksByRoot,
  SPEAKER_LABEL,
} from "./remarks.js";
import type { Excerpt } from "./snippet.js";
import { contentTerms, rootsOf } from "./vocabulary.js";

export const laterWordSchema = z.object({
  id: z.string().describe("The note that the words are in."),
  line: z.int(),
  date: z.string(),
  from: z.enum(["user", "note"]).describe("Whether the person said them in a session, or a working note states them."),
  text: z.string(),
});

export type LaterWord = z.output<typeof laterWordSchema>;

interface Found extends Bearing {
  moment: Moment;
}

/** A remark with this share of the best one's strength may take the second place, if it is the latest. */
const NEARLY_AS_STRONG = 0.6;
/** Up to this many notes, reading them all once is quicker than asking the full-text index about each term. */
const SMALL_SCOPE = 300;
/** However large the scope, one lookup takes no more terms, index entries and notes than this. */
const MAX_TERMS = 24;
const MAX_HOLDERS = 2000;
const MAX_NOTES = 100;

export { quoteLaterWord } from "./quote-later-word.js";

/** Finds what was said later on the subject of a rule or fact. Make one for each request, with the caller's filter. */
export class LaterWords {
  readonly #remarks: NoteCache<RemarksByRoot>;
  readonly #chronology: Chronology;

  constructor(
    private readonly indexes: Indexes,
    private readonly filter: Filter = {},
  ) {
    this.#remarks = cachedRemarks(indexes.metadata);
    this.#chronology = new Chronology(indexes.metadata);
  }

  /**
   * At most two, oldest first, on an excerpt of a working note, a session note or a distilled page.
   * Other documents get none.
   */
  on(note: NoteRecord, excerpt: Excerpt): LaterWord[] {
    const { metadata } = this.indexes;
    const lines = excerpt.text.split("\n").map((text, nth) => ({ line: excerpt.line + nth, text }));
    const found =
      note.tier === "distilled"
        ? lines
            .flatMap(({ text }) => sourcesOf(metadata, note, text))
            .flatMap((source) => this.#find(source, linesOf(metadata, source)))
        : this.#find(note, lines);
    const unseen = found.filter(({ remark }) => !excerpt.text.includes(remark.sentence.trim()));
    return chosen(unseen).map(({ remark, moment }) => ({
      id: remark.note.key,
      line: remark.line,
      date: moment.day,
      from: isDialogue(remark.note) ? "user" : "note",
      text: remark.quotation,
    }));
  }

  #find(note: NoteRecord, lines: readonly Excerpt[]): Found[] {
    // A lesson's sentences are about one thing, and each by itself would match remarks on other things.
    const split = isLesson(note) ? (text: string): string[] => [text] : sentencePieces;
    const claims = this.#claimsIn(note, lines).flatMap(({ line, text }) =>
      split(text.replace(SPEAKER_LABEL, "")).map((sentence) => ({ line, sentence })),
    );
    if (claims.length === 0) return [];
    const rows = this.#notesToRead(note, claims.map(({ sentence }) => sentence).join(" "));
    const notes = rows.flatMap((row) => this.#remarks(row) ?? []).filter(({ size }) => size > 0);
    const { asOf } = this.filter;
    return claims.flatMap((claim) =>
      bearingOn(rootsOf(claim.sentence), notes)
        .map((bearing) => ({ ...bearing, moment: this.#chronology.momentOf(bearing.remark.note, bearing.remark.line) }))
        .filter(({ moment }) => isAfter(moment, this.#chronology.momentOf(note, claim.line)))
        .filter(({ moment }) => !asOf || moment.day <= asOf)
        .filter((found) => found.soundsLikeChange || !isLesson(note) || !this.#wasRead(found)),
    );
  }

  /** Had a turn that a model has read changed a lesson, the model would most likely have replaced the lesson. */
  #wasRead({ remark, moment }: Found): boolean {
    const readings = this.indexes.metadata.events({ note: remark.note.key, event: "read" });
    return readings.some(({ through }) => through !== undefined && through >= moment.turn);
  }

  /** The lines that hold what is being served. Whichever part of a lesson is shown, that is its title and statement. */
  #claimsIn(note: NoteRecord, lines: readonly Excerpt[]): Excerpt[] {
    if (isStatement(note) && note.promotedFrom.length > 0) {
      return [{ line: 0, text: note.title }, ...linesOf(this.indexes.metadata, note).filter(isStating)];
    }
    const leadsSessions = isPinned(note) || note.path === this.indexes.settings.paths.coreContext;
    const isMemory =
      isDialogue(note) || isStatement(note) || (note.folderTier === "working" && note.kind !== undefined);
    return isMemory || leadsSessions ? lines.filter(isStating) : [];
  }

  /** The caller's current notes of the same owner and project. A note of no project is also spoken of in the caller's. */
  #sameScopeAs({ scope }: NoteRecord): KeptSelection {
    const projects = scope.project ? [scope.project] : [undefined, this.filter.project];
    const all = [
      conditionOf({ ...this.filter, includeForgotten: false, includeSuperseded: false }),
      ...(["tenant", "app", "user", "agent"] as const).map((part) => scopePart(part, scope[part])),
      { any: projects.map((project) => scopePart("project", project)) },
      { any: [facet("folder", "session"), facet("folder", "working")] },
    ];
    return select(this.indexes.metadata, { all });
  }

  /** Every note of a small scope. Of a large one, those that hold the text's rarest terms. */
  #notesToRead(note: NoteRecord, text: string): number[] {
    const { fulltext } = this.indexes;
    const selection = this.#sameScopeAs(note);
    if (selection.size <= SMALL_SCOPE) return selection.rows();
    const countOf = fulltext.counter(selection);
    const terms = [...new Set(contentTerms(text))].slice(0, MAX_TERMS);
    const counted = terms.map((term) => ({ term, count: countOf(term) })).sort((a, b) => a.count - b.count);
    const weights = new Map<number, number>();
    let holders = 0;
    for (const { term, count } of counted) {
      holders += count;
      if (holders > MAX_HOLDERS) break;
      for (const row of fulltext.holders(term, selection)) weights.set(row, (weights.get(row) ?? 0) + 1 / count);
    }
    return [...weights]
      .sort((a, b) => b[1] - a[1] || b[0] - a[0])
      .slice(0, MAX_NOTES)
      .map(([row]) => row);
  }
}

/** The strongest, and the latest of those that are nearly as strong, since a mind may change twice. Oldest first. */
function chosen(found: readonly Found[]): Found[] {
  const inOrder = (a: Found, b: Found): number =>
    Number(isAfter(a.moment, b.moment)) - Number(isAfter(b.moment, a.moment));
  const [best, ...others] = found.toSorted((a, b) => b.strength - a.strength || inOrder(b, a));
  if (!best) return [];
  const strong = others.filter(
    ({ remark, strength }) =>
      remark.quotation !== best.remark.quotation && strength >= best.strength * NEARLY_AS_STRONG,
  );
  return [best, ...strong.sort(inOrder).slice(-1)].sort(inOrder);
}
