import type { Ranked } from "./rank.js";
import type { Excerpt } from "./snippet.js";

export interface Paragraph {
  ranked: Ranked;
  excerpt: Excerpt;
  /** Its passage's score, less what it does not share of that. */
  worth: number;
}

/** Paragraphs and list items. A heading stays with what follows it, and code with what introduces it. */
export function paragraphsOf({ line, text }: Excerpt): Excerpt[] {
  const excerpts: Excerpt[] = [];
  let [isOpen, inCode] = [false, false];
  for (const [nth, row] of text.split("\n").entries()) {
    const last = excerpts.at(-1);
    const isFence = /^\s*(?:```|~~~)/.test(row);
    const isHeld = inCode || isFence || /^\s|^$/.test(row) || /(?:^|\n)#[^\n]*\s*$|:\**\s*$/.test(last?.text ?? "");
    if (last && (isHeld || (isOpen && !/^(?:[-*+]|\d+\.) /.test(row)))) last.text += `\n${row}`;
    else excerpts.push({ line: line + nth, text: row });
    if (isFence) inCode = !inCode;
    isOpen = row.trim() !== "";
  }
  return excerpts;
}
