import { fingerprint, oneLine } from "../../notes/text.js";

/** A paragraph or a list item, joined into one line. */
export interface Block {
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
export function blocksOf(body: string): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  let code: string[] | undefined;
  let heading = "";
  for (const line of body.split("\n")) {
    if (FENCE.test(line)) {
      if (code) completeWith(blocks.at(-1), code);
      [code, open] = [code ? undefined : [], undefined];
    } else if (code) code.push(line);
    else if (NOT_PROSE.test(line)) {
      heading = /^#+ (.*)/.exec(line)?.[1] ?? heading;
      open = undefined;
    } else if (open && !ITEM.test(line) && !LABELLED.test(line)) {
      open.text += ` ${oneLine(line)}`;
      open.marks.push(fingerprint(line));
    } else {
      open = { text: oneLine(line.replace(ITEM, "")), marks: [fingerprint(line)], heading };
      blocks.push(open);
    }
  }
  return blocks;
}

/** "To flush the cache, run:" says nothing without the one line that follows it. */
function completeWith(block: Block | undefined, [line, ...more]: readonly string[]): void {
  if (!block?.text.endsWith(":") || !line || more.length > 0 || line.includes("`")) return;
  block.text += ` \`${oneLine(line)}\``;
  block.marks.push(fingerprint(line));
}

export function withoutEmphasis(text: string): string {
  return text.replace(/\*\*|__/g, "");
}
