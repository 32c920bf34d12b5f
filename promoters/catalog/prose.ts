import { blocksOf } from "../../notes/blocks.js";
import { fingerprint, oneLine } from "../../notes/text.js";

/** A paragraph or a list item, joined into one line. */
export interface Paragraph {
  text: string;
  /** The fingerprints of its lines. */
  marks: string[];
  /** The heading above it. */
  heading: string;
}

const ITEM = /^\s*(?:[-*+]|\d+[.)]) +(?:\[[ x]\] )?/;
const FENCE = /^\s*(?:```|~~~)/;
const NOT_PROSE = /^\s*(?:$|#+ |[|>]|<!--|[-=*_]{3,}\s*$)/;
const LABELLED = /^[^:]{1,30}: /;

/** A note's prose. Headings, tables, quotations and comments are left out, and so is code, unless it ends a sentence. */
export function proseOf(body: string): Paragraph[] {
  const lines = body.split(/\r\n?|\n/);
  const paragraphs: Paragraph[] = [];
  let heading = "";
  for (const { kind, from, to, label } of blocksOf(lines.join("\n"), lines.length)) {
    if (kind === "heading") heading = label;
    else if (kind === "code") completeWith(paragraphs.at(-1), lines.slice(from, to));
    else addProse(paragraphs, lines.slice(from, to), heading);
  }
  return paragraphs;
}

/** Within a block, a nested item or a line such as "Port: 80" says a thing of its own. A list item may hold code. */
function addProse(paragraphs: Paragraph[], lines: readonly string[], heading: string): void {
  const fence = lines.findIndex((line) => FENCE.test(line));
  let open: Paragraph | undefined;
  for (const line of fence < 0 ? lines : lines.slice(0, fence)) {
    if (NOT_PROSE.test(line)) open = undefined;
    else if (open && !ITEM.test(line) && !LABELLED.test(line)) {
      open.text += ` ${oneLine(line)}`;
      open.marks.push(fingerprint(line));
    } else {
      open = { text: oneLine(line.replace(ITEM, "")), marks: [fingerprint(line)], heading };
      paragraphs.push(open);
    }
  }
  if (fence >= 0) completeWith(paragraphs.at(-1), lines.slice(fence));
}

/** "To flush the cache, run:" says nothing without the one line that follows it. */
function completeWith(block: Paragraph | undefined, code: readonly string[]): void {
  const [line, ...more] = code.filter((one) => one.trim() && !FENCE.test(one));
  if (!block?.text.endsWith(":") || !line || more.length > 0 || line.includes("`")) return;
  block.text += ` \`${oneLine(line)}\``;
  block.marks.push(fingerprint(line));
}

export function withoutEmphasis(text: string): string {
  return text.replace(/\*\*|__/g, "");
}
