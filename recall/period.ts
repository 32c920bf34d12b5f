import { addDays, type Day, dayOf, daysBetween, MONTHS, makeDay, monthNumber } from "../notes/dates.js";

/** The time that a query asks about. Both ends are included. */
export interface Period {
  from: Day;
  to: Day;
  /** A month or day named with no year, which may mean that of any year. */
  everyYear?: boolean;
}

const MONTH = `(${MONTHS.map((month) => `${month.slice(0, 3)}(?:${month.slice(3)})?`).join("|")}|sept)\\b\\.?`;
const DATE = String.raw`(\d{1,2})(?:st|nd|rd|th)?\b`;
const YEAR = String.raw`(?:,?\s*(?:of\s+)?((?:19|20)\d\d)\b)`;
const LEAD = String.raw`\b(?:in|during|of|last|this|since|from|early|late|mid)[\s-]+`;
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");
const UNIT_DAYS: Record<string, number> = { day: 1, week: 7, month: 30, year: 365 };

type Reader = (parts: (string | undefined)[], today: Day) => Period | undefined;

/** Most specific first. A month's name counts only with a number or a preposition, so "may" and "march" stay words. */
const READERS: [string, Reader][] = [
  [
    String.raw`\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?\b`,
    ([year, month, date], today) => named(today, year, Number(month), date),
  ],
  [
    `\\b${DATE}\\s+(?:of\\s+)?${MONTH}${YEAR}?`,
    ([date, month, year], today) => named(today, year, monthNumber(month ?? ""), date),
  ],
  [
    `\\b${MONTH}\\s+${DATE}${YEAR}?`,
    ([month, date, year], today) => named(today, year, monthNumber(month ?? ""), date),
  ],
  [`\\b${MONTH}${YEAR}`, ([month, year], today) => named(today, year, monthNumber(month ?? ""))],
  [`${LEAD}${MONTH}`, ([month], today) => named(today, undefined, monthNumber(month ?? ""))],
  [`${LEAD}((?:19|20)\\d\\d)\\b`, ([year]) => ({ from: `${year}-01-01`, to: `${year}-12-31` })],
  [String.raw`\b(?:today|this morning|tonight)\b`, (_, today) => daysBack(today, 0, 0)],
  [String.raw`\b(?:yesterday|last night)\b`, (_, today) => daysBack(today, 1, 1)],
  [String.raw`\b(\w+) (day|week|month|year)s? ago\b`, ago],
  [String.raw`\b(?:the (?:last|past)|past|last(?= \w+ \w+s\b)) (?:(\w+) )?(day|week|month|year)s?\b`, upToToday],
  [String.raw`\b(last|this) (week|month|year)\b`, calendar],
  [`\\b(?:last|on) (${WEEKDAYS.join("|")})\\b`, lastWeekday],
];
const PATTERNS = READERS.map(([source, read]) => ({ pattern: new RegExp(source, "i"), read }));

/** The first date in a query, and the words that gave it. */
export function periodIn(query: string, now: Date): { period: Period; words: string } | undefined {
  for (const { pattern, read } of PATTERNS) {
    const match = pattern.exec(query);
    const period =
      match &&
      read(
        match.slice(1).map((part) => part?.toLowerCase()),
        dayOf(now),
      );
    if (period) return { period, words: match[0] };
  }
  return undefined;
}

/** Days from the period to a day: 0 inside it, negative before it. */
export function daysOutside(period: Period, day: Day): number {
  const inYear = (end: Day): Day => (period.everyYear ? day.slice(0, 4) + end.slice(4) : end);
  const [from, to] = [inYear(period.from), inYear(period.to)];
  return day < from ? daysBetween(from, day) : day > to ? daysBetween(to, day) : 0;
}

/** With no year, the latest such day or month that has begun. */
function named(today: Day, stated: string | undefined, month: number, date?: string): Period | undefined {
  const thisYear = Number(today.slice(0, 4));
  const isAhead = (makeDay(thisYear, month, Number(date ?? 1)) ?? "") > today;
  const year = stated ? Number(stated) : thisYear - Number(isAhead);
  const from = makeDay(year, month, Number(date ?? 1));
  return from ? { from, to: date ? from : endOfMonth(from), everyYear: !stated } : undefined;
}

function endOfMonth(first: Day): Day {
  return addDays(`${addDays(first, 31).slice(0, 7)}-01`, -1);
}

function daysBack(today: Day, most: number, least: number): Period {
  return { from: addDays(today, -most), to: addDays(today, -least) };
}

function countOf(word = "one"): number | undefined {
  const count = /^\d{1,3}$/.test(word) ? Number(word) : NUMBERS.indexOf({ a: "one", few: "three" }[word] ?? word);
  return count > 0 ? count : undefined;
}

function ago([word, unit = ""]: (string | undefined)[], today: Day): Period | undefined {
  const [count, days] = [countOf(word), UNIT_DAYS[unit] ?? 1];
  const slack = Math.floor(days / 2);
  return count ? daysBack(today, count * days + slack, count * days - slack) : undefined;
}

function upToToday([word, unit = ""]: (string | undefined)[], today: Day): Period | undefined {
  const count = countOf(word);
  return count ? daysBack(today, count * (UNIT_DAYS[unit] ?? 1), 0) : undefined;
}

function calendar([which, unit]: (string | undefined)[], today: Day): Period {
  const startOf = (day: Day): Day => {
    if (unit === "week") return addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
    return unit === "month" ? `${day.slice(0, 7)}-01` : `${day.slice(0, 4)}-01-01`;
  };
  const to = which === "last" ? addDays(startOf(today), -1) : today;
  // People also say "last week" of a few days ago.
  const loosely = which === "last" && unit === "week" && to < addDays(today, -3) ? addDays(today, -3) : to;
  return { from: startOf(to), to: loosely };
}

function lastWeekday([name = ""]: (string | undefined)[], today: Day): Period {
  const back = (new Date(today).getUTCDay() - WEEKDAYS.indexOf(name) + 7) % 7 || 7;
  return daysBack(today, back, back);
}
