import { KEY, PASSWORD, SHORT_PASSWORD } from "./labels.js";
import { lookOf } from "./looks.js";
import type { Secret } from "./rules.js";
import { isReal } from "./values.js";

const LABEL = new RegExp(`${PASSWORD}|${SHORT_PASSWORD}|secret|${KEY}|key|pin`, "i");
const heading = (labels: string): RegExp =>
  new RegExp(`^[*"\`]{0,2}(?:\\p{L}{1,20}[ _-])?(?:${labels})s?[*"\`]{0,2}$`, "iu");
const PASSWORD_HEADING = heading(PASSWORD);
const OTHER_HEADING = heading(LABEL.source);
/** Of markdown, a spreadsheet, CSV, and a program's aligned output. */
const SEPARATORS = [/\|/, /\t/, /;/, /,/, / {2,}/];
const NO_VALUE = /^(?:yes|no|none|null|true|false|unknown|required|optional|same|set|unset|empty|default|string)$/i;
const MAX_LINE_CHARS = 1000;

interface Cell {
  text: string;
  start: number;
}

/** The cells below a heading such as "Password", however far down the table they are. */
export function scanTables(text: string): Secret[] {
  const found: Secret[] = [];
  let table: { separator: RegExp; headings: Cell[] } | undefined;
  for (const { 0: line, index } of text.matchAll(/^.*/gm)) {
    const cells = table && line.length <= MAX_LINE_CHARS ? cellsOf(line, index, table.separator) : [];
    if (cells.length !== table?.headings.length) {
      table = line.length <= MAX_LINE_CHARS ? tableBelow(line) : undefined;
      continue;
    }
    for (const [column, cell] of cells.entries()) {
      const value = /^[*"'`]{0,2}(\S{4,}?)[*"'`]{0,2}$/.exec(cell.text)?.[1];
      if (!value || !isSecret(value, table.headings[column]?.text ?? "")) continue;
      const start = cell.start + Math.max(0, cell.text.search(/[^"'`]/));
      found.push({ kind: "password", start, end: cell.start + cell.text.replace(/["'`]$/, "").length });
    }
  }
  return found;
}

function tableBelow(line: string): { separator: RegExp; headings: Cell[] } | undefined {
  const separator = LABEL.test(line) ? SEPARATORS.find((one) => one.test(line.trim())) : undefined;
  if (!separator) return undefined;
  const headings = cellsOf(line, 0, separator);
  const areNames = headings.every(({ text }) => /^[\p{L}\p{M}\d _*"`/#-]{0,30}$/u.test(text));
  const isTable = headings.filter(({ text }) => text).length > 1 && areNames;
  return isTable && headings.some(({ text }) => OTHER_HEADING.test(text)) ? { separator, headings } : undefined;
}

function cellsOf(line: string, offset: number, separator: RegExp): Cell[] {
  let from = 0;
  return line
    .trim()
    .split(separator)
    .map((cell) => {
      const text = cell.trim();
      const start = line.indexOf(text, from);
      from = start + text.length;
      return { text, start: offset + start };
    });
}

function isSecret(value: string, heading: string): boolean {
  if (PASSWORD_HEADING.test(heading)) return isReal(value) && /[\p{L}\d]{3}/u.test(value) && !NO_VALUE.test(value);
  const look = OTHER_HEADING.test(heading) ? lookOf(value) : undefined;
  return look !== undefined && !(/^\W*key/i.test(heading) && (look === "hash" || look === "chosen"));
}
