import { Document, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { StillroomError } from "./errors.js";
import { type Fields, normalKey, readFrontmatter } from "./frontmatter.js";
import { withoutLoneReturns } from "./text.js";

/** A new note's text. Undefined fields are left out, and any value stays a value whatever characters it holds. */
export function renderNote(fields: Fields, body: string): string {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `---\n${entries.map(([key, value]) => renderEntry(key, value)).join("")}---\n${body.trimEnd()}\n`;
}

/**
 * Sets keys, or removes those given as undefined, and keeps every other character: comments, order, BOM and line
 * ends. Refuses a block that it cannot parse.
 */
export function editFrontmatter(text: string, changes: Fields): string {
  return Object.entries(changes).reduce((edited, [key, value]) => editEntry(edited, key, value), text);
}

function editEntry(text: string, key: string, value: unknown): string {
  const { block, problem } = readFrontmatter(text);
  if (problem) throw new StillroomError("conflict", `The note was left alone, because ${problem}.`);
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const withLineEnds = (lines: string): string => lines.replaceAll("\n", lineEnd);
  const rendered = value === undefined ? "" : renderEntry(key, value);
  const entry = withLineEnds(rendered);
  if (!block)
    return entry ? text.replace(/^\uFEFF?/, (bom) => bom + entry.replace(/^|$/g, withLineEnds("---\n"))) : text;

  const splice = (from: number, to: number, insert: string): string =>
    text.slice(0, block.start + from) + insert + text.slice(block.start + to);
  const yaml = withoutLoneReturns(text.slice(block.start, block.end));
  const { contents } = parseDocument(yaml, { schema: "failsafe" });
  if (isMap(contents) && (contents.flow || /[ \t]/.test(yaml[contents.range[0] - 1] ?? ""))) {
    throw new StillroomError("conflict", "The note was left alone, because its frontmatter is not one key to a line.");
  }
  const pair = isMap(contents) ? contents.items.find((item) => normalKey(String(item.key)) === key) : undefined;
  if (!pair) return splice(yaml.length, yaml.length, entry);

  const old = isNode(pair.value) ? pair.value : pair.key;
  const [from, to] = old.range;
  const oneLineValue = /^[^:\n]+: (.+)\n$/.exec(rendered)?.[1];
  const isOnOneLine = old !== pair.key && to > from && !yaml.slice(pair.key.range[0], to).includes("\n");
  if (oneLineValue && isOnOneLine) return splice(from, to, oneLineValue);
  return splice(pair.key.range[0], yaml.indexOf("\n", to - 1) + 1, entry);
}

function renderEntry(key: string, value: unknown): string {
  const document = new Document({ [key]: value }, { aliasDuplicateObjects: false });
  const node = document.get(key, true);
  if (isSeq(node) && node.items.every(isScalar) && String(value).length < 100) node.flow = true;
  // JSON's quoting keeps a value with line breaks on one line, where it cannot be taken for a fence.
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: false, doubleQuotedAsJSON: true });
}
