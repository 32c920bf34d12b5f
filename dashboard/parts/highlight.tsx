import { diffWordsWithSpace } from "diff";
import type { ComponentChildren } from "preact";
import { stemmer } from "stemmer";

/** Marks a query's words in a text. */
export type Highlight = (text: string) => ComponentChildren;

const COMMON = new Set(
  `a an and are as at be by did do does for from how i in is it my of on or our that the this to
  was we what when where which who why with you`.split(/\s+/),
);

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const piecesOf = (text: string): string[] =>
  [...segmenter.segment(text)].flatMap(({ segment }) => segment.split(/([^\p{L}\p{M}\p{N}]+)/u));
const folded = (word: string): string => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** As the index does, it looks past case, accents and endings. The last word may be half typed. */
export function highlighter(query = ""): Highlight {
  const words = piecesOf(query.replace(/(?:^|\s)-\S+/g, " "))
    .map(folded)
    .filter((word) => /[\p{L}\p{N}]/u.test(word) && !COMMON.has(word));
  const stems = new Set(words.map(stemmer));
  const last = words.at(-1);
  if (last === undefined) return (text) => text;
  const isWanted = (word: string): boolean => stems.has(stemmer(word)) || (last.length > 2 && word.startsWith(last));
  return (text) =>
    piecesOf(text).map((piece, place) => (isWanted(folded(piece)) ? <mark key={place}>{piece}</mark> : piece));
}

/** A text with the words marked that another lacks, unless the two have little in common. */
export function markChanges(text: string, other: string): ComponentChildren {
  const parts = diffWordsWithSpace(other, text, { maxEditLength: 40 })?.filter(({ removed }) => !removed);
  return parts?.map(({ added, value }, place) => (added ? <mark key={place}>{value}</mark> : value)) ?? text;
}
