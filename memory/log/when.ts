import { addDays, dayOf, parseDate } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import { type Period, periodIn } from "../../recall/period.js";

/** The days that everyday words name: "tuesday", "last week", "since 3 March", "monday to wednesday". */
export function periodOf(when: string, now: Date): Period {
  const words = when.trim().toLowerCase();
  const since = /^since\s+(.+)/.exec(words)?.[1];
  if (since) return { from: single(since, now).from, to: dayOf(now) };
  const [first = "", last] = words.replace(/^(?:from|between)\s+/, "").split(/\s+(?:to|until|and)\s+|\s*\.\.\s*/);
  if (!last) return single(first, now);
  const [start, end] = [single(first, now), single(last, now)];
  if (start.from <= end.to) return { from: start.from, to: end.to };
  // Each end was taken as its latest occurrence, so on a Tuesday "monday to friday" starts after it ends.
  const { from } = single(first, new Date(`${end.to}T12:00`));
  if (from <= end.to) return { from, to: end.to };
  throw new StillroomError("invalid_input", `"${when}" ends before it starts.`, { field: "when" });
}

function single(words: string, now: Date): Period {
  const date = parseDate(words);
  if ("day" in date) return { from: date.day, to: date.day };
  // In a search a bare "may" or "tuesday" is only a word. Here it can be nothing but a time.
  const bare = words.replace(/^this (?=\w+day$)/, "");
  const found = [bare, `on ${bare}`, `in ${bare}`].map((text) => periodIn(text, now)).find(Boolean);
  if (!found) {
    const problem = /^[\d\s./-]+$/.test(words) ? ` (${date.problem})` : "";
    const message = `Cannot tell when "${words}" is${problem}. Try "yesterday", "last week", "since Monday" or 2026-03-31.`;
    throw new StillroomError("invalid_input", message, { field: "when" });
  }
  const { from, to } = found.period;
  // A search stretches "last week" towards today. A log keeps to the calendar.
  return { from, to: found.words === "last week" ? addDays(from, 6) : to };
}
