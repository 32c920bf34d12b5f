import { createRequire } from "node:module";
import type { default as MarkdownIt, Token } from "markdown-it";
import { oneLine, sliceWhole } from "./text.js";

let markdown: InstanceType<typeof MarkdownIt> | undefined;

/** Block tokens only. The parser is loaded at first use, since most commands read no note. */
export function tokensOf(text: string): Token[] {
  if (!markdown) {
    const Parser: typeof MarkdownIt = createRequire(import.meta.url)("markdown-it");
    markdown = new Parser({ html: true });
    markdown.core.ruler.enableOnly(["block"]);
  }
  return markdown.parse(text, {});
}

/** A heading, a code block, a paragraph or a list item. It runs from one line up to another, counted from 0. */
export interface Block {
  kind: "heading" | "code" | "prose";
  from: number;
  to: number;
  depth: number;
  label: string;
}

/** Blocks cover every line: whatever the parser passes over, such as a link definition, joins the block before it. */
export function blocksOf(text: string, lineCount: number): Block[] {
  const tokens = tokensOf(text);
  const blocks: Block[] = [{ kind: "prose", from: 0, to: lineCount, depth: 0, label: "" }];
  for (const [place, { type, map, level, tag }] of tokens.entries()) {
    const isItem = type === "list_item_open" && level === 1;
    if (!map || (!isItem && (level > 0 || type.endsWith("list_open")))) continue;
    const last = blocks.at(-1);
    if (last) last.to = map[0];
    if (map[0] === 0) blocks.pop();
    const kind = type === "heading_open" ? "heading" : type === "fence" || type === "code_block" ? "code" : "prose";
    const label = kind === "heading" ? sliceWhole(oneLine(tokens[place + 1]?.content ?? ""), 200) : "";
    blocks.push({ kind, from: map[0], to: lineCount, depth: Number(tag.slice(1)), label });
  }
  return blocks;
}
