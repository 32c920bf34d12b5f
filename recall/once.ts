import { termsOf } from "../indexers/fulltext/terms.js";
import { STOP_WORDS } from "../notes/stop-words.js";

/** A title drops a word or two of its statement, and a statement of the words that it was made from. */
const SAME_SHARE = 0.8;

function contentOf(line: string): string[] {
  const prose = line.replace(/<!--.*?-->|\(\[[^\]]*\]\([^)]*\)\)/g, "");
  const words = prose.split(/\s+/).filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  return termsOf(words.join(" ")).words;
}

/** Whether the line says nothing that the text does not. */
export function isSaidIn(line: string, text: string): boolean {
  const [words, said] = [contentOf(line), new Set(contentOf(text))];
  return words.length > 0 && words.filter((word) => said.has(word)).length >= SAME_SHARE * words.length;
}

/** A passage for reading: without the headings and quotations that only repeat its other lines. */
export function saidOnce(passage: string): string {
  const lines = passage.split("\n");
  const isAside = (line: string): boolean => /^(?:#{1,6} |> )/.test(line);
  const statements = lines.filter((line) => !isAside(line));
  return lines
    .filter((line) => !isAside(line) || !statements.some((statement) => isSaidIn(line, statement)))
    .join("\n")
    .trim();
}
