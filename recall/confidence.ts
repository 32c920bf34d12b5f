import type { Evidence } from "./signals.js";

/** Below this, a reply says that nothing relevant was found. docs/recall.md gives its false alarms and misses. */
export const RELEVANCE_THRESHOLD = 0.5;

/** How likely the best hit is to answer the query, from 0 to 1. `best` has each note's best passage, in order. */
export function confidenceOf(best: readonly Evidence[]): number {
  const [top] = best;
  if (!top) return 0;
  const { cosine = 0.5, signals } = top;
  return 1 / (1 + Math.exp(-(8 * cosine + 3 * signals.noteCoverage - 5)));
}
