import { shorten } from "../../notes/text.js";
import { type Paragraph, paragraphsOf } from "./paragraphs.js";

const MAX_PROMPT_CHARS = 20_000;
const MAX_LINE_CHARS = 700;
const MAX_SENTENCE_CHARS = 2000;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:[A-Z]|e\.g|i\.e|vs|Dr|Mrs?|Ms|St)\.)\s+(?=[^a-z\s])|(?<=[。！？])/;
const SPEAKER = /^\W{0,3}(?:(user|human)|assistant|agent|ai|claude)\W{0,3}:/gim;

/** Where a conversation that the text quotes begins: it has lines under both speakers' names. */
export function quotedDialogueAt(text: string): number | undefined {
  const labels = [...text.matchAll(SPEAKER)];
  const hasBoth = labels.some(([, person]) => person) && labels.some(([, person]) => !person);
  return hasBoth ? labels[0]?.index : undefined;
}

/** What the person wrote, a paragraph or list item to a line, without the code, logs and pages that they pasted. */
export function ownProse(prompt: string): string[] {
  const typed = prompt
    .slice(0, quotedDialogueAt(prompt))
    .replace(/\\$/gm, "")
    .replace(/\[Image #\d+\]/g, "");
  const paragraphs = withListsJoined(withoutPastedPage(paragraphsOf(typed)));
  let room = MAX_PROMPT_CHARS;
  return paragraphs.flatMap(inLines).filter((line, place, lines) => {
    room -= line.length;
    // The request is often last, so the end is kept however long the middle is.
    return room > 0 || place >= lines.length - 2;
  });
}

/** An exclamation, or words that only announce what follows. */
const FILLER = /^(?:\S+ ){0,3}\S+!$|^(?:Here(?:'s| is| are)|Let me|Now I have|I now have)\b[^`\d]{0,60}[.:]$/;

/** The agent's reply in at most `maxChars`: its own first sentences, without code, tables or filler. */
export function gist(reply: string, maxChars: number): string {
  const kept: string[] = [];
  let length = 0;
  for (const sentence of sentencesOf(reply).filter((one) => !FILLER.test(one))) {
    if (length + sentence.length > maxChars && length > maxChars / 2) break;
    kept.push(sentence);
    length += sentence.length + 2;
  }
  // An introduction to something that was left out.
  while (kept.length > 1 && kept.at(-1)?.endsWith(":")) kept.pop();
  const text = kept.map((sentence) => (/[.!?:;,。！？]["”]?$/.test(sentence) ? sentence : `${sentence};`)).join(" ");
  return shorten(text.replace(/[;:,]$/, "."), maxChars);
}

/** The question on which a reply ends, if it does. */
export function closingQuestion(reply: string): string | undefined {
  const question = sentencesOf(reply)
    .slice(-2)
    .findLast((sentence) => /[?？]$/.test(sentence));
  return question && shorten(question, 200);
}

function sentencesOf(reply: string): string[] {
  const plain = reply
    .replace(/^#{1,6} .*|^[ \t]*\|.*/gm, "")
    .replace(/\*\*|\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F|[✓✗]/gu, "")
    .replace(/\[([^[\]\n]{1,200})\]\((?!http)[^()\n]{1,300}\)/g, "$1");
  return paragraphsOf(plain).flatMap(({ text }) => text.split(SENTENCE_END));
}

/**
 * A few words that end in a question or a colon, and then a long text in which nobody speaks as "I", are a request and
 * something pasted. A page copied from a browser or a terminal shows sooner, by its bare headings.
 */
function withoutPastedPage(paragraphs: Paragraph[]): Paragraph[] {
  const leadIn = paragraphs.slice(0, 5).findLastIndex(({ text, mark }) => !mark && /[?:？：]$/.test(text));
  const rest = paragraphs.slice(leadIn + 1);
  const own = rest.filter(({ text }) => /(?<!\S)(?:I|[Mm]y|me|[Pp]lease)(?![\w/-])/.test(text));
  if (leadIn < 0 || rest.length <= 15 || own.length >= rest.length / 10) return paragraphs;
  const bare = rest.filter(({ text, mark }) => !mark && /^(?:\S+ ){0,2}\S*[^.!?:。]$/.test(text));
  const isList = rest.filter(({ mark }) => mark).length > rest.length / 2;
  const isLong = rest.reduce((sum, { text }) => sum + text.length, 0) > 5000;
  if (isList || (bare.length < 6 && !isLong)) return paragraphs;
  const closing = rest.slice(-1).filter((last) => !own.includes(last) && last.text.endsWith("?"));
  return [...paragraphs.slice(0, leadIn + 1), ...own, ...closing];
}

/** Items that only finish the sentence before them stay with it: alone, "force-push" has lost its "never". */
function withListsJoined(paragraphs: Paragraph[]): string[] {
  const joined: string[] = [];
  let separator = "";
  for (const { text, mark } of paragraphs) {
    const isFragment = mark === "item" && /^\p{Ll}|^\S+(?: \S+)?$/u.test(text);
    if (separator && isFragment) joined.push(`${joined.pop()}${separator}${text}`);
    else joined.push(text);
    separator = text.endsWith(":") ? " " : separator && isFragment ? "; " : "";
  }
  return joined;
}

/** A long paragraph is divided between sentences, so that forgetting one line takes little else with it. */
function inLines(paragraph: string): string[] {
  const lines: string[] = [];
  for (const sentence of paragraph.split(SENTENCE_END).flatMap(inClauses)) {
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
