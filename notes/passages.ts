import { type Block, blocksOf } from "./blocks.js";
import { withoutEmbeddedData } from "./hidden.js";
import { sliceWhole } from "./text.js";

/** A few whole paragraphs under one heading. Its text is the note's own lines, so the nth is line `line + n`. */
export interface Passage {
  /** Counted from 1, in the file. */
  line: number;
  /** The headings above it, outermost first. */
  headings: string[];
  text: string;
}

export interface Outline {
  passages: Passage[];
  /** The first heading, if it is of the top level or opens the note. */
  title: string | undefined;
  /** The text outside code blocks, where tags and links count. */
  prose: string;
}

/** A passage is closed once it has this many characters. Shorter ones rank better; longer ones embed better. */
const ENOUGH_CHARS = 300;
const MAX_CHARS = 1000;
const LINE_COMMENT = /^<!--(?:(?!-->).){0,2000}-->[ \t]*$/gm;

/** Splits a note's body, whose first line is `firstLine` of the file. */
export function outline(body: string, firstLine: number): Outline {
  const visible = withoutEmbeddedData(body.replace(/\r\n?/g, "\n")).replace(LINE_COMMENT, "");
  const starts = [0];
  for (let at = visible.indexOf("\n"); at >= 0; at = visible.indexOf("\n", at + 1)) starts.push(at + 1);
  const blocks = blocksOf(visible, starts.length);
  const sliceOf = ({ from, to }: Pick<Block, "from" | "to">): string =>
    visible.slice(starts[from], (starts[to] ?? visible.length + 1) - 1);
  const passages: Passage[] = [];
  let above: Block[] = [];
  let open: { from: number; to: number; hasBody: boolean } | undefined;

  const close = (): void => {
    const headings = above.map(({ label }) => label);
    if (open)
      for (const { line, text } of cut(sliceOf(open), firstLine + open.from)) passages.push({ line, headings, text });
    open = undefined;
  };
  for (const block of blocks) {
    if (sliceOf(block).trim() === "") continue;
    if (open?.hasBody) {
      // Code stays with the sentence that introduces it.
      const isFull = block.kind !== "code" && sliceOf(open).length >= ENOUGH_CHARS;
      if (block.kind === "heading" || isFull || sliceOf({ from: open.from, to: block.to }).length > MAX_CHARS) close();
    } else if (open && open.to - open.from > 10) close();
    if (block.kind === "heading") above = [...above.filter(({ depth }) => depth < block.depth), block];
    open = { from: open?.from ?? block.from, to: block.to, hasBody: block.kind !== "heading" };
  }
  close();

  const title = blocks.find((block, place) => block.kind === "heading" && (block.depth === 1 || place === 0))?.label;
  const prose = blocks.filter(({ kind }) => kind !== "code").map(sliceOf);
  return { passages, title: title || undefined, prose: prose.join("\n") };
}

/** Pieces of at most MAX_CHARS, cut at a line's end, else a sentence's, else a word's. */
function* cut(text: string, firstLine: number): Generator<Omit<Passage, "headings">> {
  let line = firstLine;
  for (let from = 0; from < text.length; ) {
    const window = sliceWhole(text.slice(from, from + MAX_CHARS), MAX_CHARS) || text.slice(from, from + 1);
    const isLast = from + window.length >= text.length;
    const piece = isLast ? window : window.slice(0, lastStop(window));
    const blankLines = /^\s*\n/.exec(piece)?.[0] ?? "";
    if (piece.trim()) yield { line: line + lineBreaks(blankLines), text: piece.slice(blankLines.length).trimEnd() };
    line += lineBreaks(piece);
    from += piece.length;
  }
}

function lastStop(text: string): number | undefined {
  const stops = ["\n", ". ", "。", " "].map((stop) => text.lastIndexOf(stop) + stop.length);
  return stops.find((stop) => stop > MAX_CHARS / 3);
}

export function lineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}
