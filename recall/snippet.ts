import { termsOf } from "../indexers/fulltext/terms.js";
import { lineBreaks, type Passage } from "../notes/passages.js";
import { sentencePieces } from "../notes/sentences.js";
import { shorten } from "../notes/text.js";
import type { Keyword } from "./keywords.js";

/** A stretch of a note, and the line that it starts on. */
export interface Excerpt {
  line: number;
  text: string;
}

/** How much of its passage a hit shows. */
export const SNIPPET_CHARS = 500;

/** How much of the query some text holds, with rare words counting for more. */
export function keywordWeight(text: string, keywords: readonly Keyword[]): number {
  const { words, extras } = termsOf(text);
  const terms = ` ${words.join(" ")} ${extras.join(" ")} `;
  const held = keywords.filter(({ phrase }) => terms.includes(` ${phrase} `));
  return held.reduce((total, { emphasis, notes }) => total + emphasis / Math.log2(2 + notes), 0);
}

/** At most `maxChars` of a passage, in the note's own spelling, around its best sentence. Any cut is marked. */
export function snippetOf({ line, text }: Passage, keywords: readonly Keyword[], maxChars: number): Excerpt {
  if (text.length <= maxChars) return { line, text: text.trim() };
  // A sentence too long to show is taken in pieces, so that a match near its end is not cut off.
  const piece = new RegExp(
    `[\\s\\S]{1,${Math.ceil(maxChars / 3)}}(?:\\s|$)|[\\s\\S]{1,${Math.ceil(maxChars / 6)}}`,
    "gu",
  );
  const parts = sentencePieces(text).flatMap((sentence) =>
    sentence.length > maxChars - 2 ? (sentence.match(piece) ?? []) : sentence,
  );
  const weights = parts.map((part) => keywordWeight(part, keywords));
  let first = weights.indexOf(Math.max(...weights));
  let last = first;
  const fits = (from: number, to: number): boolean => parts.slice(from, to + 1).join("").length <= maxChars - 2;
  for (let grew = true; grew; ) {
    const [forward, back] = [last + 1 < parts.length && fits(first, last + 1), first > 0];
    if (forward) last += 1;
    grew = forward;
    if (back && fits(first - 1, last)) [first, grew] = [first - 1, true];
  }
  const kept = parts
    .slice(first, last + 1)
    .join("")
    .trim();
  const marked = `${first > 0 ? "…" : ""}${kept}${last < parts.length - 1 ? "…" : ""}`;
  return { line: line + lineBreaks(parts.slice(0, first).join("")), text: shorten(marked, maxChars) };
}
