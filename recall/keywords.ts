import type { Phrase, TermQuery } from "../indexers/fulltext/engine.js";
import type { Fts5Index } from "../indexers/fulltext/fts5.js";
import type { Selection } from "../indexers/metadata/selection.js";
import type { Clue, Query } from "./query.js";
import { respellings } from "./spelling.js";

/** A clue, and how many of the selected notes hold it. */
export interface Keyword extends Clue {
  notes: number;
  /** What was typed, if this is a correction of it. */
  slip?: string;
}

/** A query, weighed against the notes that it may see. No other note has a say in how those rank. */
export interface Keywords {
  /** Rarest first. Includes those that no note holds, which lower confidence. */
  keywords: Keyword[];
  /** How many notes the filter allows. */
  population: number;
  /** Those notes, less the ones that quotes and `-word` rule out. */
  selection: Selection;
  operators: Pick<TermQuery, "all" | "none">;
  notices: string[];
}

/** A correction may be wrong, so it counts for less than a word that was typed. */
const CORRECTED = 0.7;
const MAX_CORRECTIONS = 4;

export function weighKeywords(fulltext: Fts5Index, query: Query, allowed: Selection): Keywords {
  const notices: string[] = [];
  const countOf = fulltext.counter(allowed);
  const weigh = (clue: Clue): Keyword => ({ ...clue, notes: countOf(clue.phrase) });
  let corrections = 0;
  const keywords = query.clues
    .map(weigh)
    .filter(({ notes, isVariant }) => notes > 0 || !isVariant)
    .map((keyword): Keyword => {
      const { word, notes, emphasis } = keyword;
      if (notes > 0 || !word || corrections++ >= MAX_CORRECTIONS) return keyword;
      const guesses = respellings(fulltext, word).map((phrase) => weigh({ phrase, emphasis: emphasis * CORRECTED }));
      const [best] = guesses.sort(byRarity).reverse();
      return best?.notes ? { ...best, slip: word } : keyword;
    });

  const holders = (phrase: Phrase): Set<number> => new Set(fulltext.holders(phrase, allowed));
  const needed = query.required.map(holders);
  const inAll = [...(needed[0] ?? [])].filter((row) => needed.every((rows) => rows.has(row)));
  if (needed.length > 0 && inAll.length === 0) notices.push("No note has the quoted words in that order.");
  const flagged = new Set(query.flags.flatMap((flag) => [...holders(flag)]));
  const banned = new Set(query.excluded.flatMap((phrase) => [...holders(phrase)]).filter((row) => !flagged.has(row)));
  const only = inAll.length > 0 ? new Set(inAll) : undefined;
  const selection: Selection = {
    condition: allowed.condition,
    size: only?.size ?? allowed.size - banned.size,
    has: (row) => (only ? only.has(row) : allowed.has(row)) && !banned.has(row),
  };
  const operators = { all: only ? query.required : [], none: flagged.size > 0 ? [] : query.excluded };
  return { keywords: keywords.sort(byRarity), population: allowed.size, selection, operators, notices };
}

function byRarity(a: Keyword, b: Keyword): number {
  return a.notes - b.notes || (a.phrase < b.phrase ? -1 : 1);
}
