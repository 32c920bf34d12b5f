import type { Selection } from "../metadata/selection.js";

/** A term, or several that must stand next to each other, separated by spaces. */
export type Phrase = string;

/** What to look for: any of `any`, all of `all`, and none of `none`. `also` only adds to the score of what those find. */
export interface TermQuery {
  any: readonly Phrase[];
  also: readonly Phrase[];
  all: readonly Phrase[];
  none: readonly Phrase[];
}

/** Finds candidates. Recall scores them itself, so that the order is the same whichever engine found them. */
export interface FulltextEngine {
  /** The ids of the sections that match best by BM25, among the selected notes. */
  find(query: TermQuery, selection: Selection, limit: number): Promise<number[]>;
  /** Takes in everything on the change feed past this engine's cursor. */
  catchUp(): Promise<void>;
  /** How many changed notes it has yet to take in. */
  lag(): number;
}
