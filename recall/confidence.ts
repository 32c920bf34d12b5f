import type { Ranked } from "./rank.js";

/** Below this, a reply says that nothing relevant was found. docs/benchmarks.md gives its false alarms and misses. */
export const RELEVANCE_THRESHOLD = 0.5;

/** A logistic fit on half of the benchmark's questions, and on questions put to notes about something else. */
const FIT = { cosine: 6, coverage: 3.4, lead: 6.7, bias: -6.1 };
/** The best hit's lead over the fifth counts up to this. With fewer hits than five, half of it is assumed. */
const MOST_LEAD = 0.26;

/**
 * How likely the best hit is to be relevant, from 0 to 1. `best` has each note's best passage, in order. A score is
 * relative to the other hits, so this rests on what is not: the cosine, and how much of the query the note holds.
 */
export function confidenceOf(best: readonly Ranked[], usedKeywords: boolean): number {
  const [top, , , , fifth] = best;
  if (!top) return 0;
  const { coverage, noteCoverage } = top.signals;
  // Where one kind of evidence was not gathered, the other stands in for it.
  const cosine = top.cosine ?? 0.6 * Math.min(1, coverage);
  const held = Math.min(1, usedKeywords ? noteCoverage : 1.3 * cosine);
  // A paraphrase shares few words, and should not be doubted for that alone.
  const share = Math.max(held, Math.min(0.5, cosine));
  const lead = fifth ? Math.min(MOST_LEAD, top.score - fifth.score) : MOST_LEAD / 2;
  return 1 / (1 + Math.exp(-(FIT.cosine * cosine + FIT.coverage * share + FIT.lead * lead + FIT.bias)));
}
