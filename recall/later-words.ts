import { z } from "zod";
import { conditionOf, type Filter, facet, scopePart } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { type Selection, select } from "../indexers/metadata/selection.js";
import { bearingOn } from "./bearing.js";
import { Chronology, isAfter } from "./chronology.js";
import { contentTerms, isDialogue, isStatement, isStating, type Remark, Remarks, SPEAKER_LABEL } from "./remarks.js";
import { type Excerpt, sentencesOf } from "./snippet.js";

export const laterWordSchema = z.object({
  id: z.string().describe("The note that the words are in."),
  line: z.int(),
  date: z.string(),
  from: z.enum(["user", "note"]).describe("Whether the person said them in a session, or a working note states them."),
  text: z.string(),
});

export type LaterWord = z.output<typeof laterWordSchema>;

const MAX_WORDS = 2;
const MAX_TERMS = 40;
/** However large the memory, one lookup reads no more index entries and notes than this. */
const MAX_HOLDERS = 2000;
const MAX_NOTES = 128;

/** How later words stand beside what they bear on: dated, and with no verdict. */
export function quoteLaterWord({ date, from, text }: LaterWord): string {
  return `Later, on ${date}, ${from === "user" ? "the user said" : "a note says"}: "${text}"`;
}

/** Finds what was said later on the subject of a rule or fact. Make one for each request, with the caller's filter. */
export class LaterWords {
  readonly #remarks: Remarks;
  readonly #chronology: Chronology;

  constructor(
    private readonly indexes: Indexes,
    private readonly filter: Filter = {},
  ) {
    this.#remarks = Remarks.of(indexes.metadata);
    this.#chronology = new Chronology(indexes.metadata);
  }

  /** At most two, oldest first, on an excerpt of a working note or a session note. Documents get none. */
  on(note: NoteRecord, excerpt: Excerpt): LaterWord[] {
    if (!isDialogue(note) && !isStatement(note)) return [];
    const lines = excerpt.text.split("\n").map((text, nth) => ({ line: excerpt.line + nth, text }));
    const claims = lines
      .filter(isStating)
      .flatMap(({ line, text }) =>
        sentencesOf(text.replace(SPEAKER_LABEL, "")).map((sentence) => ({ line, terms: contentTerms(sentence) })),
      );
    const terms = [...new Set(claims.flatMap((claim) => [...claim.terms]))].slice(0, MAX_TERMS);
    const byTerm = this.#remarksWith(terms, this.#sameScopeAs(note));
    const found = claims.flatMap((claim) =>
      bearingOn(claim.terms, byTerm).flatMap(({ remark, strength }) => {
        const moment = this.#chronology.momentOf(remark.note, remark.line);
        const isLater = isAfter(moment, this.#chronology.momentOf(note, claim.line));
        const isServed = remark.note.row === note.row && excerpt.text.includes(remark.sentence.trim());
        return isLater && !isServed && moment.day <= (this.filter.asOf ?? moment.day)
          ? { remark, strength, moment }
          : [];
      }),
    );
    const distinct = new Map(found.sort((a, b) => a.strength - b.strength).map((one) => [one.remark.quotation, one]));
    return [...distinct.values()]
      .sort((a, b) => b.strength - a.strength)
      .slice(0, MAX_WORDS)
      .sort((a, b) => (isAfter(a.moment, b.moment) ? 1 : -1))
      .map(({ remark, moment }) => ({
        id: remark.note.key,
        line: remark.line,
        date: moment.day,
        from: isDialogue(remark.note) ? "user" : "note",
        text: remark.quotation,
      }));
  }

  /** The caller's current notes of the same owner and project. A note of no project is also spoken of in the caller's. */
  #sameScopeAs({ scope }: NoteRecord): Selection {
    const projects = scope.project ? [scope.project] : [undefined, this.filter.project];
    const all = [
      conditionOf({ ...this.filter, includeForgotten: false, includeSuperseded: false }),
      ...(["tenant", "app", "user", "agent"] as const).map((part) => scopePart(part, scope[part])),
      { any: projects.map((project) => scopePart("project", project)) },
      { any: [facet("folder", "session"), facet("folder", "working")] },
    ];
    return select(this.indexes.metadata, { all });
  }

  /** The remarks that have each term, from the notes that hold the rarest of them. */
  #remarksWith(terms: readonly string[], selection: Selection): Map<string, Remark[]> {
    const { fulltext } = this.indexes;
    const countOf = fulltext.counter(selection);
    const counted = terms.map((term) => ({ term, count: countOf(term) })).sort((a, b) => a.count - b.count);
    const weights = new Map<number, number>();
    let holders = 0;
    for (const { term, count } of counted) {
      holders += count;
      if (holders > MAX_HOLDERS || weights.size === selection.size) break;
      for (const row of fulltext.holders(term, selection)) weights.set(row, (weights.get(row) ?? 0) + 1 / count);
    }
    const notes = [...weights]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_NOTES)
      .map(([row]) => this.#remarks.in(row));
    return new Map(terms.map((term) => [term, notes.flatMap((remarks) => remarks.get(term) ?? [])]));
  }
}
