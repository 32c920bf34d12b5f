import { NAME_WEIGHT } from "../indexers/fulltext/document.js";
import { fold } from "../indexers/fulltext/terms.js";
import { escapedForRegExp } from "../notes/text.js";
import type { Candidate } from "./candidate.js";
import type { Keywords } from "./keywords.js";
import { type CountByLine, phraseCounter } from "./phrase-counter.js";
import type { Query } from "./query.js";

/** How well a section and each of its passages match a query's words. Shares run from 0 to 1. */
export interface KeywordMatch {
  /** BM25 of the whole section, its note's name included. */
  note: number;
  /** The share of the query, by rarity, that the section holds, and that the note's name does. */
  noteCoverage: number;
  nameCoverage: number;
  passages: { bm25: number; coverage: number; pairs: number; exact: number }[];
}

const SATURATION = 1.2;
const NOTE_LENGTH_EFFECT = 0.75;
const PASSAGE_LENGTH_EFFECT = 0.4;
const NOWHERE: CountByLine = new Map();

/** Never negative, unlike FTS5's, so that a word still counts in a memory of three notes. */
function rarity(holders: number, total: number): number {
  return Math.log(1 + Math.max(0, total - holders + 0.5) / (holders + 0.5));
}

function saturated(count: number, relativeLength: number, lengthEffect: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - lengthEffect + lengthEffect * relativeLength));
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Scores the candidates' stored terms, so that the result does not depend on which engine found them. */
export function matchKeywords(
  candidates: readonly Candidate[],
  query: Query,
  { keywords, population }: Keywords,
): KeywordMatch[] {
  const lines = candidates.map(({ terms }) => terms.body.split("\n"));
  const countIn = phraseCounter([...keywords.map(({ phrase }) => phrase), ...query.pairs]);
  const found = candidates.map(({ terms: { name, about, body } }) => ({
    name: countIn(name),
    about: countIn(about),
    body: countIn(body),
  }));
  const passageCount = sum(lines.map((passages) => passages.length));
  const totalLength = sum(candidates.map(({ terms }) => terms.body.length));
  const matches: KeywordMatch[] = lines.map((passages) => ({
    note: 0,
    noteCoverage: 0,
    nameCoverage: 0,
    passages: passages.map(() => ({ bm25: 0, coverage: 0, pairs: 0, exact: 0 })),
  }));
  const wholeQuery =
    sum(
      keywords
        .filter(({ isVariant }) => !isVariant)
        .map(({ notes, emphasis }) => emphasis * rarity(Math.max(notes, 1), population)),
    ) || 1;

  for (const { phrase, notes, emphasis } of keywords) {
    if (notes === 0) continue;
    // The index counts notes. How many passages of such a note hold the word is judged from the candidates.
    const holding = found.flatMap(({ body }) => body.get(phrase)?.size ?? []);
    const passagesHolding = notes * (sum(holding) / holding.length || 1);
    const passageWeight = emphasis * rarity(passagesHolding, (population * passageCount) / candidates.length);
    const noteWeight = emphasis * rarity(notes, population);
    for (const [nth, match] of matches.entries()) {
      const [inName, inAbout] = [found[nth]?.name.has(phrase), found[nth]?.about.get(phrase)?.get(0) ?? 0];
      const byPassage = found[nth]?.body.get(phrase) ?? NOWHERE;
      const count = sum([...byPassage.values()]) + (inName ? NAME_WEIGHT : 0) + inAbout;
      if (count === 0) continue;
      const sectionLength = ((candidates[nth]?.terms.body.length ?? 0) * candidates.length) / totalLength;
      match.note += noteWeight * saturated(count, sectionLength, NOTE_LENGTH_EFFECT);
      match.noteCoverage += noteWeight / wholeQuery;
      if (inName) match.nameCoverage += noteWeight / wholeQuery;
      // A note's name speaks for each of its passages.
      const places = inName || inAbout > 0 ? match.passages.keys() : byPassage.keys();
      for (const place of places) {
        const [passage, here = 0.5] = [match.passages[place], byPassage.get(place)];
        if (!passage) continue;
        const length = ((lines[nth]?.[place]?.length ?? 0) * passageCount) / totalLength;
        passage.bm25 += passageWeight * saturated(here, length, PASSAGE_LENGTH_EFFECT);
        passage.coverage += noteWeight / wholeQuery;
      }
    }
  }

  const { pairs } = query;
  const literals = query.literals.map(literalPattern);
  for (const [nth, candidate] of candidates.entries()) {
    const { title, file, aliases, tags } = candidate.note;
    const named = pairs.filter((pair) => found[nth]?.name.has(pair));
    const held = pairs.flatMap((pair) => (named.includes(pair) ? [] : (found[nth]?.body.get(pair) ?? [])));
    for (const [place, passage] of matches[nth]?.passages.entries() ?? []) {
      if (passage.coverage === 0) continue;
      const others = held.filter((byPassage) => byPassage.has(place));
      passage.pairs = (named.length + others.length) / (pairs.length || 1);
      if (literals.length === 0) continue;
      const text = fold([candidate.passages()[place]?.text, title, file, ...aliases, ...tags].join("\n"));
      passage.exact = passage.coverage * (literals.filter((literal) => literal.test(text)).length / literals.length);
    }
  }
  return matches;
}

/** The literal as a whole: `4.10.2` is in `v4.10.2.` and not in `14.10.2` or `4.10.2.1`. */
function literalPattern(literal: string): RegExp {
  const escaped = escapedForRegExp(literal).replace(/\s+/g, "\\s+");
  const before = /^\d/.test(literal) ? String.raw`(?<!\d|\d\.)` : /^\w/.test(literal) ? "(?<![a-z0-9])" : "";
  return new RegExp(`${before}${escaped}${/\w$/.test(literal) ? String.raw`(?![a-z0-9]|\.\d)` : ""}`, "i");
}
