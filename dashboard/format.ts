const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });

/** Such as `3 hours ago` or `in 5 minutes`. */
export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (unit && size) return relative.format(Math.round(seconds / size), unit);
  return seconds > 1 ? "in a moment" : "just now";
}

/** A bare day is the same day in every time zone. */
const dateOf = (time: string): Date => new Date(time.includes("T") ? time : `${time}T00:00`);

/** An instant or a day, as the reader writes dates. */
export function dateText(time: string, options: Intl.DateTimeFormatOptions = { dateStyle: "medium" }): string {
  const date = dateOf(time);
  return Number.isNaN(date.getTime()) ? time : date.toLocaleString(undefined, options);
}

/** With its year only if that is not this one. */
export function shortDate(time = ""): string {
  const isThisYear = dateOf(time).getFullYear() === new Date().getFullYear();
  return dateText(time, { day: "numeric", month: "short", year: isThisYear ? undefined : "numeric" });
}

export const instantText = (time: string): string => dateText(time, { dateStyle: "medium", timeStyle: "short" });

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

export function sizeText(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const size = (bytes / 1000 ** power).toLocaleString(undefined, { maximumSignificantDigits: 3 });
  return `${size} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export const dollarText = (amount: number): string =>
  amount.toLocaleString(undefined, { style: "currency", currency: "USD" });

/** A CSS length. */
export const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
