import { tokensOf } from "../../notes/blocks.js";
import { parseJson } from "../../notes/json.js";
import { oneLine, shorten } from "../../notes/text.js";
import { inLines, SURE_SENTENCE_END } from "./lines.js";
import { codeSpan } from "./wording.js";

/** A heading, a paragraph, a list item or a table's row. */
interface Piece {
  kind: "title" | "heading" | "paragraph" | "item";
  text: string;
}

/** Short list items share a line up to this length, since one alone seldom says what it is about. */
const LIST_LINE_CHARS = 400;
/** A longer block of code is a listing, which the repository has. A shorter one is a command, a setting or an error. */
const MAX_CODE_CHARS = 300;
/** What remains of a remark between two tool calls says nothing if it is shorter than this: "All tests pass." */
const SHORTEST_REMARK = 60;

/** An exclamation, or words that only announce what follows. */
const FILLER = /^(?:\S+ ){0,3}\S+!$|^(?:Here(?:'s| is| are)|Let me|Now I have|I now have)\b[^`\d]{0,60}[.:]$/;
const INTRODUCTION = /^Here(?:['’]s| is| are) [^:`]{0,50}: ?/;
/** Says that the work is over, and not what it was. */
const SIGN_OFF =
  /^(?:Done|All (?:[\w,]+ ){0,5}(?:done|clean|complete|pass(?:es|ed|ing)?|green|verified|implemented))[.!]$/;
/** The agent says what it is about to do, or where it has got to. */
const NARRATION =
  /^(?:(?:ok(?:ay)?|good|great|perfect|now|next|first|then|finally|also|so|but)[,:]? )*(?:let me|let['’]s|I(?:['’]ll| will| need to| also need| should| want to| now have| have (?:all|enough|a (?:clear|complete|full|good)))|I(?:['’]m| am) (?:\w+ )?\w+ing)\b|^(?:now|next)\b/i;

/** An agent's markdown, or a pasted document, as lines of plain prose that each stand alone. */
export function proseLines(markdown: string): string[] {
  const data = markdown.startsWith("{") ? parseJson(markdown) : undefined;
  return joined(piecesOf(data === undefined ? markdown : sentencesIn(data).join("\n\n")))
    .flatMap(inLines)
    .filter((line) => !FILLER.test(line));
}

/** `proseLines` for what an agent says between tool calls: its findings, without the narration. */
export function findingLines(markdown: string): string[] {
  const isFinding = (sentence: string): boolean => !isNarration(sentence) && !sentence.endsWith(":");
  const pieces = piecesOf(markdown).map(({ kind, text }) => ({
    kind,
    text: kind === "paragraph" ? text.split(SURE_SENTENCE_END).filter(isFinding).join(" ") : text,
  }));
  const lines = joined(pieces.filter(({ text }) => text)).flatMap(inLines);
  return lines.join("").length < SHORTEST_REMARK ? [] : lines;
}

/** The first sentences of some lines, in at most `maxChars`. */
export function gist(lines: readonly string[], maxChars: number): string {
  let text = "";
  const sentences = lines.flatMap((line) => line.split(SURE_SENTENCE_END)).map((one) => one.replace(INTRODUCTION, ""));
  const telling = sentences.filter((one) => one && !FILLER.test(one) && !SIGN_OFF.test(one));
  for (const sentence of telling.length > 0 ? telling : sentences) {
    if (text.length + sentence.length > maxChars && text.length > maxChars / 3) break;
    text += `${/[.!?:;,。！？]["”]?$|^$/.test(text) ? "" : ";"} ${sentence}`;
  }
  return shorten(text.trim(), maxChars);
}

/** Whether the agent only says what it is about to do, or where it has got to. */
export function isNarration(sentence: string): boolean {
  return NARRATION.test(sentence) || FILLER.test(sentence);
}

/** A reply in JSON, as a review is, comes to those of its strings that have several words. */
function sentencesIn(data: unknown): string[] {
  if (typeof data === "string") return data.includes(" ") ? [data] : [];
  return typeof data === "object" ? Object.values(data ?? {}).flatMap(sentencesIn) : [];
}

function piecesOf(markdown: string): Piece[] {
  const pieces: Piece[] = [];
  const tokens = tokensOf(markdown);
  for (const [place, { type, content, level }] of tokens.entries()) {
    const [opening, last] = [tokens[place - 1], pieces.at(-1)];
    if (type === "tr_open") pieces.push({ kind: "item", text: "" });
    else if (type === "fence" || type === "code_block") {
      if (!content.trim() || content.length > MAX_CODE_CHARS) continue;
      if (last) last.text += ` ${codeSpan(content)}`;
      else pieces.push({ kind: "paragraph", text: codeSpan(content) });
    } else if (type === "inline" || type === "html_block") {
      const text = plainText(content);
      if (last && /^t[dh]_open$/.test(opening?.type ?? "")) last.text += last.text ? ` | ${text}` : text;
      else if (opening?.type === "heading_open")
        pieces.push({ kind: opening.tag === "h1" ? "title" : "heading", text });
      // A line that is all bold serves as a heading.
      else if (/^\*\*[^*]{1,80}\*\*:?$/.test(content)) pieces.push({ kind: "heading", text });
      else pieces.push({ kind: level > 1 ? "item" : "paragraph", text });
    }
  }
  return pieces.filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
}

function plainText(inline: string): string {
  return oneLine(
    inline
      .replace(/(?<![/\w])\*\*(?=\S)|(?<=[^\s/])\*\*(?!\/)/g, "")
      .replace(/(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F)\u200D?|[✓✗]/gu, "")
      .replace(/\[([^[\]\n]{1,200})\]\((?!http)[^()\n]{1,300}\)/g, "$1")
      // Directives by which Codex tells its own app what it did.
      .replace(/::[a-z-]+\{[^{}\n]{0,500}\}/g, ""),
  );
}

/** A heading or an introduction goes with what follows it, and short items with each other. */
function joined(pieces: readonly Piece[]): string[] {
  const lines: string[] = [];
  for (const [place, { kind, text }] of pieces.entries()) {
    const [before, line = ""] = [pieces[place - 1], lines.at(-1)];
    const isLabel = kind === "heading" || kind === "title";
    const isIntroduced = before?.kind === "heading" || (line.endsWith(":") && !isLabel);
    const continuesList = kind === "item" && before?.kind === "item" && line.length + text.length < LIST_LINE_CHARS;
    const own = kind === "heading" && !/[:.?!]$/.test(text) ? `${text}:` : text;
    if (isIntroduced || continuesList) lines[lines.length - 1] = `${line}${/[:.?!;,]$/.test(line) ? "" : ";"} ${own}`;
    else lines.push(own);
  }
  return lines;
}
