/** A calendar day, as `YYYY-MM-DD`. Days sort and compare as text. */
export type Day = string;

export const DAY_MS = 86_400_000;

export const MONTHS: readonly string[] =
  "january february march april may june july august september october november december".split(" ");

const pad = (value: number, width = 2): string => String(value).padStart(width, "0");

/** The day on the local calendar. */
export function dayOf(time: Date): Day {
  return `${pad(time.getFullYear(), 4)}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}`;
}

export function addDays(day: Day, days: number): Day {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

export function daysBetween(from: Day, to: Day): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

/** The day, if the calendar has it. */
export function makeDay(year: number, month: number, date: number): Day | undefined {
  const day = `${pad(year, 4)}-${pad(month)}-${pad(date)}`;
  const time = new Date(day);
  return !Number.isNaN(time.getTime()) && time.getUTCDate() === date ? day : undefined;
}

/** 1 to 12 for an English month's name, or its first three letters or more; else 0. */
export function monthNumber(word: string): number {
  return word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1;
}

export type ParsedDate = { day: Day; time: Date; hasClock: boolean } | { problem: string };

const CLOCK = /(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(\.\d+)?)?\s*([ap]m)?\s*(Z|UTC|GMT|[+-]\d\d:?\d\d)?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i;

/** Reads a date as people spell it. A time with no zone is local. `03/04/2026` is refused, never guessed. */
export function parseDate(text: string): ParsedDate {
  const value = text.trim().slice(0, 80);
  const clock = CLOCK.exec(value);
  const days = [...new Set(possibleDays(value.slice(0, clock?.index).replace(WEEKDAY, "")))].filter(Boolean);
  if (days.length > 1) return { problem: `"${value}" could be ${days.join(" or ")}; write it as YYYY-MM-DD` };
  const time = new Date(`${days[0]}T${clock ? isoClock(clock) : "00:00"}`);
  if (!days[0] || Number.isNaN(time.getTime())) return { problem: `"${value}" is not a date; write it as YYYY-MM-DD` };
  return { day: dayOf(time), time, hasClock: clock !== null };
}

function possibleDays(date: string): (Day | undefined)[] {
  const spaced = date.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1 $2 $3").replace(/(?<=\d)(?:st|nd|rd|th)\b|\bof\b/gi, "");
  const parts: string[] = spaced.match(/\d+|[a-z]+/gi) ?? [];
  if (parts.length !== 3) return [];
  const [first = 0, second = 0, third = 0] = parts.map((part) => Number(part) || monthNumber(part));
  if (first > 999) return [makeDay(first, second, third)];
  if (third < 1000) return [];
  const readings = [makeDay(third, first, second), makeDay(third, second, first)];
  const named = parts.findIndex((part) => /\D/.test(part));
  return named < 0 ? readings : [readings[named]];
}

function isoClock([, hours, minutes, seconds = "00", fraction = "", half, zone = ""]: RegExpExecArray): string {
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = zone.replace(/^[a-z]+$/i, "Z").replace(/^([+-]\d\d)(\d\d)$/, "$1:$2");
  return `${pad(hour)}:${minutes}:${seconds}${fraction}${offset}`;
}
