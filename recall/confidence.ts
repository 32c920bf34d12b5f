import type { Keywords } from "./keywords.js";
import type { Ranked } from "./signals.js";

/** Below this, a reply says that nothing relevant was found. docs/benchmarks.md gives its false alarms and misses. */
export const RELEVANCE_THRESHOLD = 0.5;

/** A logistic fit on half of the benchmark's questions, and on questions put to notes about something else. */
const FIT = { cosine: 6, coverage: 3.4, lead: 6.7, bias: -6.1 };
/** The best hit's lead over the fifth counts up to this. With fewer hits than five, half of it is assumed. */
const MOST_LEAD = 0.26;
/** The fit is to memories of this many notes or more. What it misreads in a smaller one is corrected in proportion. */
const FITTED_NOTES = 100;

/**
 * How likely the best hit is to be relevant, from 0 to 1. `best` has each note's best passage, in order. A score is
 * relative to the other hits, so this rests on what is not: the cosine, and how much of the query the note holds.
 */
export function confidenceOf(best: readonly Ranked[], weighed: Keywords, usedKeywords: boolean): number {
  const [top, , , , fifth] = best;
  if (!top) return 0;
  const smallness = Math.max(0, 1 - weighed.population / FITTED_NOTES);
  const asked = top.cosine === undefined ? 1 - smallness * unknownWordShare(weighed) : 1;
  const [coverage, noteCoverage] = [top.signals.coverage / asked, top.signals.noteCoverage / asked];
  // Where one kind of evidence was not gathered, the other stands in for it.
  const byWords = 0.6 * Math.min(1, coverage);
  // A skill says what it is for in its description, which is searched by keyword and is not embedded.
  const isDescribed = "description" in top.candidate.note.fields;
  const cosine = isDescribed ? Math.max(top.cosine ?? 0, byWords) : (top.cosine ?? byWords);
  const held = Math.min(1, usedKeywords ? noteCoverage : 1.3 * cosine);
  // A paraphrase shares few words, and should not be doubted for that alone.
  const share = Math.max(held, Math.min(0.5, cosine));
  // Few hits in a large memory are a sign of a strange query. In a small one they only mean that there is no rival.
  const lead = fifth ? Math.min(MOST_LEAD, top.score - fifth.score) : (MOST_LEAD * (1 + smallness)) / 2;
  return 1 / (1 + Math.exp(-(FIT.cosine * cosine + FIT.coverage * share + FIT.lead * lead + FIT.bias)));
}

/**
 * A small memory lacks most words, so one that no note holds says little against a hit: "day" for a note that names a
 * weekday. With no vector to judge it by, half of one such word's share of the query is set aside.
 */
function unknownWordShare({ keywords }: Keywords): number {
  const typed = keywords.filter(({ isVariant }) => !isVariant);
  return typed.some(({ notes }) => notes === 0) ? 0.5 / typed.length : 0;
}
