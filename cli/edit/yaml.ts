import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  type Range,
  stringify,
  type YAMLSeq,
} from "yaml";
import { type Format, insertLines, lineEnd, lineStart, nested, type Place, removeLines, splice } from "./format.js";

function documentOf(text: string): Document {
  const document = parseDocument(text);
  const [fault] = document.errors;
  if (fault) throw new Error(fault.message.replace(/:?\n.*/s, ""));
  return document;
}

function nodeAt(document: Document, place: Place): Node | undefined {
  const node = place.length === 0 ? document.contents : document.getIn(place, true);
  return isNode(node) ? node : undefined;
}

const rangeOf = (node: unknown): Range => (isNode(node) && node.range) || [0, 0, 0];
const isNull = (node?: Node): boolean => isScalar(node) && node.value === null;
const columnOf = (text: string, at: number): number => at - lineStart(text, at);

/** The start of the line after a value. Comments below it belong to what follows. */
function endOf(text: string, node: unknown): number {
  if (isSeq(node) && !node.flow) return endOf(text, node.items.at(-1));
  const last = isMap(node) && !node.flow ? node.items.at(-1) : undefined;
  return last ? endOf(text, last.value ?? last.key) : lineEnd(text, Math.max(0, rangeOf(node)[1] - 1));
}

function blockOf(value: unknown, column: number): string[] {
  return stringify(value, { lineWidth: 0 })
    .trimEnd()
    .split("\n")
    .map((line) => " ".repeat(column) + line);
}

function pairAt(document: Document, place: Place): { key: unknown; value: unknown } | undefined {
  const map = nodeAt(document, place.slice(0, -1));
  return isMap(map) ? map.items.find(({ key }) => isScalar(key) && String(key.value) === place.at(-1)) : undefined;
}

function has(document: Document, place: Place): boolean {
  return Boolean(typeof place.at(-1) === "number" ? nodeAt(document, place) : pairAt(document, place));
}

/** `{}`, `[]`, `null` or `~` where a map or list is wanted, with the blanks before it. */
function emptyValue(text: string, place: Place): [from: number, to: number] | undefined {
  const node = nodeAt(documentOf(text), place);
  const [from, to] = rangeOf(node);
  const isEmpty = isNull(node) || ((isMap(node) || isSeq(node)) && node.items.length === 0);
  return isEmpty && to > from && place.length > 0 ? [text.slice(0, from).trimEnd().length, to] : undefined;
}

function withoutItem(text: string, { items, flow }: YAMLSeq, place: number): string {
  const [start, end] = rangeOf(items[place]);
  if (!flow) return removeLines(text, lineStart(text, text.lastIndexOf("-", start - 1)), endOf(text, items[place]));
  if (place > 0) return splice(text, rangeOf(items[place - 1])[1], end);
  return splice(text, start, items.length > 1 ? rangeOf(items[1])[0] : end);
}

/** YAML maps and lists, spliced at the parser's source ranges. Writing the document out would respace and requote it. */
export const yaml: Format = {
  parse: (text) => documentOf(text).toJS() ?? {},

  add(original, place, value) {
    const first = documentOf(original);
    const depth = place.findIndex((_, depth) => !has(first, place.slice(0, depth + 1)));
    const above = place.slice(0, depth);
    const empty = emptyValue(original, above);
    const text = empty ? splice(original, ...empty) : original;
    const document = documentOf(text);
    const parent = nodeAt(document, above);
    const entry = nested(place.slice(depth), value);
    if (isSeq(parent) && Array.isArray(entry)) {
      const end = rangeOf(parent.items.at(-1))[1];
      if (parent.flow) return splice(text, end, end, `, ${JSON.stringify(entry[0])}`);
      return insertLines(text, endOf(text, parent), blockOf(entry, columnOf(text, rangeOf(parent)[0])));
    }
    if (isMap(parent) && Array.isArray(entry)) throw new Error(`${above.join(".")} is not a list`);
    if (isMap(parent) && parent.flow) {
      const at = rangeOf(parent)[0] + 1;
      return splice(text, at, at, JSON.stringify(entry).slice(1, -1) + (parent.items.length > 0 ? ", " : ""));
    }
    if (isMap(parent))
      return insertLines(text, endOf(text, parent), blockOf(entry, columnOf(text, rangeOf(parent.items[0]?.key)[0])));
    if (parent && !isNull(parent)) throw new Error(`${above.join(".") || "the top level"} is not a map`);
    if (depth === 0) return insertLines(text, text.length, blockOf(entry, 0));
    const [key] = rangeOf(pairAt(document, above)?.key);
    return insertLines(text, lineEnd(text, key), blockOf(entry, columnOf(text, key) + 2));
  },

  remove(text, place) {
    const document = documentOf(text);
    const [pair, parent] = [pairAt(document, place), nodeAt(document, place.slice(0, -1))];
    if (isSeq(parent) && has(document, place)) return withoutItem(text, parent, Number(place.at(-1)));
    if (!pair || !isMap(parent)) return text;
    const [start] = rangeOf(pair.key);
    if (!parent.flow) return removeLines(text, lineStart(text, start), endOf(text, pair.value ?? pair.key));
    const [, end] = rangeOf(pair.value ?? pair.key);
    return splice(text, start, end + (/^\s*, ?/.exec(text.slice(end))?.[0].length ?? 0));
  },

  spelling(text, place) {
    const empty = emptyValue(text, place);
    return empty && text.slice(...empty);
  },

  respell(text, place, spelling) {
    const pair = pairAt(documentOf(text), place);
    const colon = text.indexOf(":", rangeOf(pair?.key)[1]) + 1;
    return pair && !emptyValue(text, place) ? splice(text, colon, colon, spelling) : text;
  },
};
