import { oneLine } from "./text.js";

const ABBREVIATION = String.raw`\b(?:[eE]\.g|[iI]\.e|vs|etc|[aA]pprox|[mM]rs?|Ms|[dD]r|St|No)\.`;

/** The place between two sentences, with the white space that lies there. */
export const SENTENCE_END = new RegExp(String.raw`(?<=[.!?]["”')\]*]{0,3})(?<!${ABBREVIATION})\s+(?=\S)|(?<=[。！？])`);

const SENTENCE_OR_LINE_END = new RegExp(String.raw`${SENTENCE_END.source}|\n+`, "g");

/** The text with code and quotations blanked out, so that what they hold is not read as the speaker's grammar. */
export function masked(text: string): string {
  const quoted = /`[^`\n]{1,300}`|"[^"\n]{1,300}"|“[^”\n]{1,300}”/g;
  return text.replace(/[’‘]/g, "'").replace(quoted, (span) => "Q".repeat(span.length));
}

/** The text in sentences and lines, which joined give it back whole. */
export function sentencePieces(text: string): string[] {
  const ends = [...masked(text).matchAll(SENTENCE_OR_LINE_END)].map((end) => end.index + end[0].length);
  return [0, ...ends].map((from, place) => text.slice(from, ends[place])).filter(Boolean);
}

/** The sentences of a paragraph, however its lines are wrapped. */
export function sentencesOf(text: string): string[] {
  return sentencePieces(oneLine(text)).flatMap((piece) => piece.trim() || []);
}
