// A `mute` entry names text without repeating it: a line by its fingerprint, and a sentence, which may share a line or
// span several, by its fingerprint and its number of words.
import { fingerprint } from "./text.js";

/** Chinese and Japanese put no space after a sentence. */
const WORD = /[^\s。！？]+[。！？]*/g;

const fingerprintOf = (words: readonly string[]): string => fingerprint(words.join(" ").replace(/\*\*|__/g, ""));

/** What a `mute` entry calls this sentence. */
export function sentenceMark(sentence: string): string {
  const words = sentence.match(WORD) ?? [];
  return `${fingerprintOf(words)}/${words.length}`;
}

/** The text less the lines and sentences that have these marks. Every line keeps its number. */
export function withoutMuted(text: string, marks: readonly string[]): string {
  if (marks.length === 0) return text;
  const muted = new Set(marks);
  const rest = text.replace(/^.+$/gm, (line) => (muted.has(fingerprint(line)) ? "" : line));
  return marks.filter((mark) => mark.includes("/")).reduce(withoutSentence, rest);
}

function withoutSentence(text: string, mark: string): string {
  const [wanted, count] = mark.split("/");
  const words = [...text.matchAll(WORD)];
  let [kept, from] = ["", 0];
  for (const [place, { index }] of words.entries()) {
    const run = words.slice(place, place + Number(count));
    const last = run.at(-1);
    if (!last || index < from || fingerprintOf(run.map(([word]) => word)) !== wanted) continue;
    const end = last.index + last[0].length;
    kept += text.slice(from, index) + text.slice(index, end).replace(/[^\r\n]/g, "");
    from = text[end] === " " ? end + 1 : end;
  }
  // A list item that held nothing else would leave its bullet behind.
  return from === 0 ? text : (kept + text.slice(from)).replace(/^[ \t]*[-*+] +$/gm, "");
}
