import type { Phrase } from "../indexers/fulltext/engine.js";
import { fold, termOf, termsOf, UNSPACED_CHARACTER, wordsOf } from "../indexers/fulltext/terms.js";
import { STOP_WORDS } from "../notes/stop-words.js";
import { type Period, periodIn } from "./period.js";

/** Something to look for by keyword. */
export interface Clue {
  phrase: Phrase;
  /** How much it counts beside an ordinary word. */
  emphasis: number;
  /** The word as typed, if it is one that might be misspelt. */
  word?: string;
  /** Another way to write what was typed. That no note has it says nothing. */
  isVariant?: boolean;
}

export interface Query {
  /** Without operators: what is embedded. */
  text: string;
  clues: Clue[];
  /** Neighbouring words, which count for more when a passage has them side by side. */
  pairs: Phrase[];
  /** Identifiers, versions, paths and quotations, folded and in lower case, which count for more when written just so. */
  literals: string[];
  required: Phrase[];
  excluded: Phrase[];
  /** The excluded words as flags. A note that has `-name` is what `find -name` is after, and is not ruled out. */
  flags: Phrase[];
  period?: Period;
}

export type Mode = "keyword" | "semantic" | "hybrid";

export interface QueryOptions {
  now: Date;
  /** Quotes and `-word` are ordinary text, as in a prompt that was not written as a search. */
  plain?: boolean;
}

/** A pasted page is searched by its first words and its meaning. */
const MAX_CLUES = 48;
const MINOR = 0.3;
const QUOTED = /(?<=^|\s)(-?)["“]([^"“”]+)["”]/g;
/** Three letters or more, so that `ls -la` is two words. */
const NEGATED = /(?<=^|\s)-(\p{L}[\p{L}\p{N}_.-]{2,}|\p{sc=Han}{2,})(?=\s|$)/gu;
const WRAPPING = /^["“'‘`(<[{]+|["”'’`)>\]},.;:?!]+$/g;

/** Never fails: whatever is not an operator is searched for. */
export function parseQuery(typed: string, { now, plain }: QueryOptions): Query {
  const quotations: string[] = [];
  const negated: string[] = [];
  const positive = plain
    ? typed
    : typed
        .replace(QUOTED, (_, minus: string, phrase: string) => {
          (minus ? negated : quotations).push(phrase);
          return minus ? "" : phrase;
        })
        .replace(NEGATED, (_, word: string) => {
          negated.push(word);
          return "";
        });
  const hasWords = wordsOf(fold(positive)).length > 0;
  const text = (hasWords ? positive : typed).trim();
  const excluded = hasWords ? negated.map(phraseOf).filter(Boolean) : [];
  const flags = negated.flatMap((word) => termsOf(`-${word}`).extras.filter((term) => term.startsWith("-")));
  const required = quotations.map(phraseOf).filter(Boolean);

  const dated = periodIn(text, now);
  const dateWords = new Set(wordsOf(dated?.words ?? ""));
  const chunks = fold(text)
    .split(/\s+/)
    .slice(0, 4 * MAX_CLUES);
  const words = chunks.flatMap(wordsOf);
  const isStop = (word: string): boolean => STOP_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,}$/.test(word);
  const onlyStops = words.every(isStop);
  const emphasisOf = (word: string): number => (isStop(word) && !onlyStops ? 0 : dateWords.has(word) ? MINOR : 1);

  const clues = new Map<Phrase, Clue>();
  const all = [
    ...required.map((phrase) => ({ phrase, emphasis: 1 })),
    ...chunks.flatMap((chunk) => cluesOf(chunk, emphasisOf)),
    ...joinedWords(words.filter((word) => emphasisOf(word) === 1)),
    ...flags.map((phrase) => ({ phrase, emphasis: 1 })),
  ];
  for (const clue of all) if (clue.emphasis > (clues.get(clue.phrase)?.emphasis ?? 0)) clues.set(clue.phrase, clue);

  const compounds = chunks.map((chunk) => chunk.replace(WRAPPING, "")).filter(isCompound);
  const terms = words.map(termOf);
  const isTelling = (place: number): boolean => words.slice(place, place + 2).some((word) => emphasisOf(word) === 1);
  return {
    text,
    clues: [...clues.values()].slice(0, MAX_CLUES),
    pairs: [
      ...new Set(
        terms.slice(1, MAX_CLUES).flatMap((term, place) => (isTelling(place) ? `${terms[place]} ${term}` : [])),
      ),
    ],
    literals: [...new Set([...quotations.map(fold), ...compounds].map((literal) => literal.toLowerCase()))].slice(0, 8),
    required,
    excluded,
    flags,
    period: dated?.period,
  };
}

/** "time zone" and "auto-complete" are often written as one word. */
function joinedWords(words: readonly string[]): Clue[] {
  const joined = words.slice(1, 12).map((word, place) => words[place] + word);
  return joined
    .filter((word) => /^[a-z]+$/i.test(word))
    .map((word) => ({ phrase: termOf(word), emphasis: 0.7, isVariant: true }));
}

function phraseOf(text: string): Phrase {
  return termsOf(text).words.join(" ");
}

/** More than a word: it has digits or symbols among its letters. */
function isCompound(chunk: string): boolean {
  return (
    /[^\p{L}\p{M}\p{N}']/u.test(chunk) &&
    !/^\p{P}$/u.test(chunk) &&
    ![...chunk].some((one) => UNSPACED_CHARACTER.test(one))
  );
}

/** The clues in text with no spaces: its words, the whole of it as a phrase, and its flags and operators. */
function cluesOf(chunk: string, emphasisOf: (word: string) => number): Clue[] {
  const words = wordsOf(chunk);
  const { words: terms, extras } = termsOf(chunk);
  const isUnspaced = (place: number): boolean => UNSPACED_CHARACTER.test(words[place] ?? "");
  const singles = words.flatMap((word, place): Clue[] => {
    const phrase = termOf(word);
    if (!isUnspaced(place))
      return [{ phrase, emphasis: emphasisOf(word), word: words.length === 1 ? word : undefined }];
    // Most Chinese and Japanese words have two characters. One alone says little, and a kana nothing.
    const alone = words.length === 1 ? 1 : /\p{sc=Han}/u.test(word) ? MINOR : 0;
    return [
      { phrase, emphasis: alone },
      ...(isUnspaced(place + 1) ? [{ phrase: `${phrase} ${terms[place + 1]}`, emphasis: 1 }] : []),
    ];
  });
  const whole =
    terms.length > 1 && terms.length <= 16
      ? [{ phrase: terms.join(" "), emphasis: Math.max(...words.map(emphasisOf), MINOR) }]
      : [];
  const isSymbol = (term: string): boolean => !/^[\p{L}\p{N}]/u.test(term);
  return [...singles, ...whole, ...extras.map((phrase) => ({ phrase, emphasis: isSymbol(phrase) ? 1 : MINOR }))];
}
