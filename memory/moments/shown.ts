import type { Serving } from "./served.js";

/** What is still in a session's context, of all that it was given. */
export interface Shown {
  /** Notes whose statement it has whole. */
  notes: Set<string>;
  /** The fingerprints of lines quoted from longer notes. */
  lines: Set<string>;
  /** The fingerprints of the files, commands and errors that it has had advice on. */
  triggers: Set<string>;
}

/** A subagent has a context of its own, so what it was given does not count. */
export function shownIn(servings: readonly Pick<Serving, "event" | "items" | "startsAfresh">[]): Shown {
  const since = servings.findLastIndex(({ startsAfresh }) => startsAfresh);
  const items = servings
    .slice(Math.max(0, since))
    .flatMap(({ event, items }) => (event === "subagent-start" ? [] : items));
  return {
    notes: new Set(items.flatMap(({ note, lines, isTitle }) => (lines || isTitle ? [] : note))),
    lines: new Set(items.flatMap(({ lines = [] }) => lines)),
    triggers: new Set(items.flatMap(({ trigger }) => trigger ?? [])),
  };
}
