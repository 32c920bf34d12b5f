import { parse, stringify } from "smol-toml";
import { type Format, insertLines, lineEnd, lineStart, nested, removeLines, valueAt } from "./format.js";

const read = (text: string): unknown => parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });

/** Where each table's header starts. A line that only looks like one, in a string or a list, has no valid text before it. */
function headersOf(text: string): { at: number; table: unknown }[] {
  return [...text.matchAll(/(?<=^\uFEFF?)[ \t]*\[.*/gm)].flatMap(({ 0: line, index }) => {
    try {
      read(text.slice(0, index));
      return { at: index, table: read(line) };
    } catch {
      return [];
    }
  });
}

/** TOML tables, each added whole at the end of the file. */
export const toml: Format = {
  parse: read,

  add(text, place, value) {
    const lines = stringify(nested(place, value)).trim().split("\n");
    return insertLines(text, text.length, text.replace("\uFEFF", "") ? ["", ...lines] : lines);
  },

  remove(text, place) {
    const headers = headersOf(text);
    // The table goes with those below it, such as an `env` that the user added.
    const last = headers.findLastIndex(({ table }) => valueAt(table, place) !== undefined);
    const header = headers[last];
    if (!header || place.length < 2) return text;
    const lines = [...text.slice(header.at, headers[last + 1]?.at).matchAll(/^[ \t]*[^\s#]/gm)];
    const end = lineEnd(text, header.at + (lines.at(-1)?.index ?? 0));
    const above = lineStart(text, Math.max(0, header.at - 1));
    return toml.remove(
      removeLines(text, text.slice(above, header.at).trim() ? header.at : Math.min(above, header.at), end),
      place,
    );
  },
};
