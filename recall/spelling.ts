import { distance } from "fastest-levenshtein";
import { type Fts5Index, isSpellable } from "../indexers/fulltext/fts5.js";
import { fold, termOf } from "../indexers/fulltext/terms.js";
import type { Clue, Query } from "./query.js";

const MAX_COMPLETIONS = 8;
const SHORTEST = 4;
const SHORTEST_FOR_TWO_SLIPS = 8;

/** Indexed terms that a word could be a slip for: one edit away, or two if it is long and none is nearer. */
export function respellings(fulltext: Fts5Index, typed: string): string[] {
  const word = typed.toLowerCase();
  if (word.length < SHORTEST || !isSpellable(word)) return [];
  const term = termOf(word);
  const near = fulltext.knownWords([...new Set([...oneEditFrom(word)].map(termOf))]);
  if (near.length > 0 || word.length < SHORTEST_FOR_TWO_SLIPS) return near;
  // Terms are stems, so a long word is compared with them at their own length.
  const isClose = (known: string): boolean =>
    known.length >= 6 &&
    Math.abs(known.length - term.length) <= 3 &&
    distance(known, term) <= (term.length >= 7 ? 2 : 1);
  return fulltext.wordsStarting(word.slice(0, 2)).filter(isClose);
}

/** Indexed terms that the query's last word may be the start of, shortest first. */
export function completions(fulltext: Fts5Index, { text, clues }: Query): Clue[] {
  const start = /\p{L}{3,}$/u.exec(fold(text).toLowerCase())?.[0];
  const terms = start
    ? fulltext.wordsStarting(start).filter((term) => !clues.some(({ phrase }) => phrase === term))
    : [];
  const shortest = terms.sort((a, b) => a.length - b.length).slice(0, MAX_COMPLETIONS);
  return shortest.map((phrase) => ({ phrase, emphasis: 0.7, isVariant: true }));
}

function* oneEditFrom(word: string): Generator<string> {
  const alphabet = /[а-я]/.test(word) ? "абвгдежзиклмнопрстуфхцчшщъыьэюя" : "abcdefghijklmnopqrstuvwxyz";
  for (let place = 0; place <= word.length; place++) {
    const [head, tail] = [word.slice(0, place), word.slice(place)];
    yield head + tail.slice(1);
    yield head + tail.slice(1, 2) + tail.slice(0, 1) + tail.slice(2);
    for (const letter of alphabet) yield* [head + letter + tail, head + letter + tail.slice(1)];
  }
}
