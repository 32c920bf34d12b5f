import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { eolOf, type Format, lineStart, nested, type Place, splice } from "./format.js";

const COMMENT = String.raw`\/\/[^\r\n]*|\/\*[\s\S]*?\*\/`;
/** Strings and comments, which are passed over, and the two things that JSON5 users write and JSONC lacks. */
const TOKEN = new RegExp(
  String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|${COMMENT}|'((?:[^'\\\n]|\\.)*)'|(?<![\w$])([\p{L}_$][\p{L}\d_$]*)(?=\s*:)`,
  "gu",
);
const BLANKS = new RegExp(String.raw`^(?:\s|${COMMENT})*`);
const REST_OF_LINE = new RegExp(String.raw`^(?:[ \t]*(?:${COMMENT}))*(?:[ \t]+(?=\r?\n))?`);

interface Tree {
  root?: Node;
  start(node: Node): number;
  end(node: Node): number;
}

let latest: { text: string; tree: Tree } | undefined;

/** An edit looks at one text many times, and Claude Code's file can take a second to parse. */
function treeOf(text: string): Tree {
  if (latest?.text !== text) latest = { text, tree: parsed(text) };
  return latest.tree;
}

/** Bare keys are quoted for the parser, so its offsets run ahead of the text's by the quotes before them. */
function parsed(text: string): Tree {
  const quotes: number[] = [];
  const strict = text.replace(/^\uFEFF/, " ").replace(TOKEN, (token, single?: string, bare?: string, at = 0) => {
    if (bare) quotes.push(at + quotes.length, at + quotes.length + bare.length + 1);
    return bare
      ? `"${bare}"`
      : single === undefined
        ? token
        : `"${single.replace(/\\'|"/g, (quote) => "'".repeat(quote.length))}"`;
  });
  const errors: ParseError[] = [];
  const root = parseTree(strict, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = errors;
  if (fault)
    throw new Error(`${printParseErrorCode(fault.error)} on line ${strict.slice(0, fault.offset).split("\n").length}`);
  const inText = (offset: number): number => offset - quotes.filter((quote) => quote < offset).length;
  return { root, start: ({ offset }) => inText(offset), end: ({ offset, length }) => inText(offset + length) };
}

function nodeAt({ root }: Tree, place: Place): Node | undefined {
  return root && findNodeAtLocation(root, [...place]);
}

function commaAfter(text: string, end: number): number | undefined {
  const next = end + (BLANKS.exec(text.slice(end))?.[0].length ?? 0);
  return text[next] === "," ? next : undefined;
}

const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";

/** JSON, with comments, trailing commas, bare keys and single quotes. jsonc-parser's own edits would reformat neighbours. */
export const json: Format = {
  parse(text) {
    const { root } = treeOf(text);
    return root ? getNodeValue(root) : {};
  },

  add(text, place, value) {
    const tree = treeOf(text);
    const [eol, step] = [eolOf(text), /^[ \t]+(?=["'\w])/m.exec(text)?.[0] ?? "  "];
    const depth = place.findIndex((_, depth) => !nodeAt(tree, place.slice(0, depth + 1)));
    const [parent, key] = [nodeAt(tree, place.slice(0, depth)), place[depth]];
    if (!parent)
      return `${text}${/[^\n\uFEFF]$/.test(text) ? eol : ""}${JSON.stringify(nested(place, value), null, step).replaceAll("\n", eol)}${eol}`;
    if (parent.type !== (typeof key === "number" ? "array" : "object"))
      throw new Error(
        `${place.slice(0, depth).join(".") || "the top level"} is not ${typeof key === "number" ? "a list" : "an object"}`,
      );

    const last = parent.children?.at(-1);
    const outer = indentAt(text, tree.start(parent));
    const isOwnLine = last && lineStart(text, tree.start(last)) > tree.start(parent);
    const lead = eol + (isOwnLine ? indentAt(text, tree.start(last)) : outer + step);
    const label = typeof key === "number" ? "" : `${JSON.stringify(key)}: `;
    const member =
      lead + label + JSON.stringify(nested(place.slice(depth + 1), value), null, step).replaceAll("\n", lead);
    // The new member goes after any comment that ends the line before it.
    const pastComments = (at: number): number => at + (REST_OF_LINE.exec(text.slice(at))?.[0].length ?? 0);
    const insert = (at: number, piece: string): string => splice(text, pastComments(at), pastComments(at), piece);
    if (!last)
      return insert(
        tree.start(parent) + 1,
        member + (/^.[ \t]*.$/.test(text.slice(tree.start(parent), tree.end(parent))) ? eol + outer : ""),
      );
    const comma = commaAfter(text, tree.end(last));
    return comma
      ? insert(comma + 1, `${member},`)
      : splice(insert(tree.end(last), member), tree.end(last), tree.end(last), ",");
  },

  remove(text, place) {
    const tree = treeOf(text);
    const node = nodeAt(tree, place);
    if (!node) return text;
    if (!node.parent) return text.slice(0, tree.start(node)) + text.slice(tree.end(node)).replace(/^\r?\n/, "");
    const member = node.parent.type === "property" ? node.parent : node;
    const siblings = member.parent?.children ?? [];
    const former = siblings[siblings.indexOf(member) - 1];
    const comma = commaAfter(text, tree.end(member)) ?? (former && commaAfter(text, tree.end(former))) ?? -1;
    const [start, end] = [tree.start(member), tree.end(member)];
    const [head, tail] = [text.slice(0, start), text.slice(end)];
    const [before, after] =
      comma >= end
        ? [head, splice(tail, comma - end, comma - end + 1)]
        : [comma < 0 ? head : splice(head, comma, comma + 1), tail];
    const lead = /(?:\r?\n)?[ \t]*$/.exec(before.slice(-1000))?.[0] ?? "";
    const joined = before.slice(0, before.length - lead.length);
    // What follows must not end up inside a comment on the line before.
    const endsInComment = [...joined.slice(lineStart(joined, joined.length)).matchAll(TOKEN)]
      .at(-1)?.[0]
      .startsWith("//");
    return endsInComment && !/^[ \t]*\r?\n/.test(after) ? before + after : joined + after;
  },

  spelling(text, place) {
    const tree = treeOf(text);
    const node = nodeAt(tree, place);
    const written = node ? text.slice(tree.start(node), tree.end(node)) : "";
    return /^[[{]\s*[\]}]$/.test(written) ? written : undefined;
  },

  respell(text, place, spelling) {
    const tree = treeOf(text);
    const node = nodeAt(tree, place);
    return node && json.spelling?.(text, place) ? splice(text, tree.start(node), tree.end(node), spelling) : text;
  },
};
