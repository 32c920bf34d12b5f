import { StillroomError } from "../../notes/errors.js";
import { oneLine } from "../../notes/text.js";

// Stillroom's block in an AGENTS.md. Every byte outside it is kept.

/** A line of the block. One that a person added has no id. */
export interface Item {
  id?: string;
  text: string;
  /** The line as the file has it, which is written back unchanged. A blank line has no text. */
  line?: string;
}

const START = "<!-- stillroom:start -->";
const END = "<!-- stillroom:end -->";
const HEADING = "## Rules and lessons";
const LINE = /^(?:[-*] )?(.*?)(?: <!-- (\S+) -->)?$/;

export function blockIn(path: string, text: string): Item[] {
  const range = rangeOf(path, text);
  const lines = range
    ? text
        .slice(range.from, range.to)
        .split(/\r\n?|\n/)
        .slice(1, -1)
    : [];
  const first = lines.findIndex((line) => !["", HEADING].includes(oneLine(line)));
  return (first < 0 ? [] : lines.slice(first)).map((line) => {
    const [, said = "", id] = LINE.exec(line.trim()) ?? [];
    return { id: id && unescaped(id), text: said.replaceAll("&lt;!--", "<!--"), line };
  });
}

/** The text with these items as its block, which is added at the end if there is none. */
export function withBlock(path: string, text: string, items: readonly Item[]): string {
  const range = rangeOf(path, text);
  if (!range && items.length === 0) return text;
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const block = [START, HEADING, "", ...items.map((item) => item.line ?? lineOf(item)), END].join(newline);
  if (range) return text.slice(0, range.from) + block + text.slice(range.to);
  const gap = text.trim() === "" || /(?:\n\r?\n|\r\r)$/.test(text) ? 0 : /[\r\n]$/.test(text) ? 1 : 2;
  return text + newline.repeat(gap) + block + newline;
}

function lineOf({ id, text }: Item): string {
  const mark = id ? ` <!-- ${id.replace(/[\s%>]/g, encodeURIComponent)} -->` : "";
  return `- ${text.replaceAll("<!--", "&lt;!--")}${mark}`;
}

function unescaped(id: string): string {
  try {
    return decodeURIComponent(id);
  } catch {
    return id;
  }
}

/** Markers count only alone on a line. */
function rangeOf(path: string, text: string): { from: number; to: number } | undefined {
  const markers = [...text.matchAll(/(?<=^\uFEFF?)<!-- stillroom:(?:start|end) -->(?=[ \t]*$)/gm)];
  const [start, end] = markers;
  if (!start) return undefined;
  const isWhole = markers.length === 2 && start[0] === START && end?.[0] === END;
  if (!isWhole || /^<{7} /m.test(text.slice(start.index, end.index))) {
    const message = `${path} needs one ${START} and then one ${END}, with no merge conflict between. Mend it, and try again.`;
    throw new StillroomError("invalid_input", message);
  }
  return { from: start.index, to: end.index + END.length };
}
