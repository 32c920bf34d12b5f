import { SENTENCE_END } from "../../notes/sentences.js";
import { shorten } from "../../notes/text.js";

const MAX_LINE_CHARS = 700;
const MAX_SENTENCE_CHARS = 2000;

/** A reply is cut only where that is certain: not after an initial, nor before a word in lower case. */
export const SURE_SENTENCE_END = new RegExp(String.raw`(?<!\b[A-Z]\.)(?:${SENTENCE_END.source})(?!(?<=\s)[a-z])`);

/** The first lines that fit, and the last `keptAtEnd` however long the middle is. */
export function linesWithin(lines: readonly string[], maxChars: number, keptAtEnd = 0): string[] {
  let room = maxChars;
  return lines.filter((line, place) => {
    room -= line.length;
    return room > 0 || place >= lines.length - keptAtEnd;
  });
}

/** A long paragraph is divided between sentences, so that forgetting one line takes little else with it. */
export function inLines(paragraph: string): string[] {
  const lines: string[] = [];
  for (const sentence of paragraph.split(SURE_SENTENCE_END).flatMap(inClauses)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + sentence.length < MAX_LINE_CHARS) {
      lines[lines.length - 1] = `${last}${/[。！？]$/.test(last) ? "" : " "}${sentence}`;
    } else lines.push(shorten(sentence, MAX_SENTENCE_CHARS));
  }
  return lines;
}

/** A sentence that runs on for pages is divided at its commas, or failing that between words. */
function inClauses(sentence: string): string[] {
  if (sentence.length <= MAX_SENTENCE_CHARS) return [sentence];
  return sentence
    .split(/(?<=[,;]) /)
    .flatMap((clause) => (clause.length > MAX_SENTENCE_CHARS ? clause.split(" ") : clause));
}
