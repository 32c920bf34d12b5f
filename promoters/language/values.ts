import { MONTHS } from "../../notes/dates.js";

/** By type: `{ number: ["5433"] }`. */
export type Values = Record<string, string[]>;

const MONTH = `(?:${MONTHS.map((month) => `${month.slice(0, 3)}(?:${month.slice(3)})?`).join("|")})`;
const NUMBER = "\\d[\\d,]*(?:\\.\\d+)?";

/** Tried in order, each on what the ones before it left. */
const VALUES: [string, RegExp][] = [
  ["name", /`[^`]+`|\b\w+:\/\/\S*\w|\S+@\S*\w|(?<!\S)~?\/\S*\w/g],
  [
    "date",
    new RegExp(
      `\\b(?:\\d{4}-\\d\\d-\\d\\d|(?:${MONTH}\\.? \\d\\d?(?:st|nd|rd|th)?|\\d\\d?(?:st|nd|rd|th)? (?:of )?${MONTH})(?:,? \\d{4})?|\\d\\d?/\\d\\d?/\\d{2,4})\\b`,
      "gi",
    ),
  ],
  ["weekday", /\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b/gi],
  ["time", /\b(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)\b(?: (?:utc|gmt))?/gi],
  ["year", /(?<=\b(?:in|for|of) )(?:19|20)\d\d\b/g],
  ["money", new RegExp(`[$€£¥]${NUMBER}[km]?\\b|\\b${NUMBER} ?(?:usd|eur|gbp|dollars|euros|pounds)\\b`, "gi")],
  [
    "duration",
    new RegExp(`\\b${NUMBER}[ -]?(?:ms|s|h|(?:millisecond|sec|second|min|minute|hour|day|week|month|year)s?)\\b`, "gi"),
  ],
  ["size", new RegExp(`\\b${NUMBER} ?[kmgt]i?b\\b`, "gi")],
  [
    "number",
    /(?<![\w.-])v?\d(?:[\d,.]*\d)?(?:%|k\b|\b)(?![\w-])|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve)\b/gi,
  ],
  ["name", /\b[a-z][\w-]*(?:\d|[._]\w)[\w.-]*(?<!\.)/gi],
];
const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

/** The numbers, dates, amounts and identifiers in a text, and the text without them. */
export function takeValues(text: string): { values: Values; left: string } {
  const values: Values = {};
  let left = text;
  for (const [type, pattern] of VALUES) {
    left = left.replace(pattern, (value) => {
      values[type] = [...(values[type] ?? []), normalValue(type, value)];
      return "·";
    });
  }
  return { values, left };
}

/** One spelling for `1,000` and `1000`, `3 PM` and `15:00`, `March 5th` and `2026-03-05`. */
function normalValue(type: string, value: string): string {
  const text = value.toLowerCase().replaceAll("`", "");
  const [first = 0, second = 0, third = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  if (type === "time") return `${/[ap]m/.test(text) ? (first % 12) + (text.includes("pm") ? 12 : 0) : first}:${second}`;
  if (type === "date" && !text.includes("/")) {
    const month = MONTHS.findIndex((name) => text.includes(name.slice(0, 3))) + 1;
    return month ? `${month}-${first}` : `${second}-${third}`;
  }
  if (type === "duration") return text.replace(/[ ,-]/g, "").replace(/(ms|milli|mo|[a-z])[a-z]*$/, "$1");
  if (NUMBER_WORDS.includes(text)) return String(NUMBER_WORDS.indexOf(text));
  return type === "name" ? text : text.replace(/^v|[ ,]|(?<=day)s/g, "");
}
