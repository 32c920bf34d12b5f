import { DAY_MS, type Day } from "./dates.js";

export interface Calendar {
  dayOf(time: Date): Day;
  /** A day's first instant, in ISO form. */
  startOf(day: Day): string;
}

export function isTimeZone(name: string): boolean {
  try {
    calendarOf(name);
    return true;
  } catch {
    return false;
  }
}

/** The days of a time zone such as `Europe/Lisbon`, or of this machine's. */
export function calendarOf(timeZone?: string): Calendar {
  // Swedish dates are written as ISO's are.
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  const dayOf = (time: Date | number): Day => format.format(time).slice(0, 10);
  const offsetMsAt = (ms: number): number => Date.parse(`${format.format(ms).replace(" ", "T")}Z`) - ms;
  const startOf = (day: Day): string => {
    const utc = Date.parse(day);
    // Where the clocks change that night, only one of the two offsets gives this day's first instant.
    const guesses = [-DAY_MS, DAY_MS].map((shift) => utc - offsetMsAt(utc + shift));
    return new Date(Math.min(...guesses.filter((ms) => dayOf(ms) >= day))).toISOString();
  };
  return { dayOf, startOf };
}
