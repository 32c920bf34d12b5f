import type { NoteRecord } from "../indexers/metadata/record.js";
import type { Meaning } from "../indexers/semantic/semantic-index.js";
import { DAY_MS } from "../notes/dates.js";
import type { Candidate } from "./candidate.js";
import { type KeywordMatch, sum } from "./keyword-match.js";
import { daysOutside, type Period } from "./period.js";

/** What each signal can add to a score at most. docs/recall.md says what each means, and what it is worth. */
export const WEIGHTS = {
  passage: 0.3,
  note: 0.4,
  coverage: 0.15,
  noteCoverage: 0.15,
  name: 0.3,
  pairs: 0.35,
  exact: 0.4,
  meaning: 0.27,
  noteMeaning: 0.3,
  previous: 0.25,
  next: 0.06,
  opening: 0.2,
  date: 0.8,
  tier: 0.02,
  age: 0.01,
  feedback: 0.15,
  importance: 0.04,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;

/** One passage, and how it bears on the query. Each signal runs from 0 to 1; feedback and importance from -1. */
export interface Evidence {
  candidate: Candidate;
  /** The passage's place in its section. */
  place: number;
  signals: Signals;
  cosine?: number;
}

export interface Ranked extends Evidence {
  /** From 0 to 1. It orders one query's hits, and says nothing of whether any is relevant: `confidence` does. */
  score: number;
  /** What the reranker added. */
  reranked?: number;
}

export interface Measures {
  matches?: KeywordMatch[];
  meaning?: Meaning;
  period?: Period;
  now: Date;
}

const TIER_RANK: Record<string, number> = { session: 0, distilled: 1, durable: 1 };
/** Cosines are spread between the best and the one in this place, as keyword scores are between the best and 0. */
const COSINE_DEPTH = 100;
const LEAST_COSINE_SPREAD = 0.3;
const FAIR_COVERAGE = 0.7;

/** Scores are added, not ranks: rank fusion does worse than keywords alone on conversations. */
export function measure(candidates: readonly Candidate[], { matches, meaning, period, now }: Measures): Evidence[] {
  const counts = candidates.map(({ terms }) => terms.body.split("\n").length);
  const found = candidates.map(({ note, position }, nth) =>
    meaning?.engine.cosines(meaning.vector, note, position, counts[nth] ?? 0),
  );
  const cosines = candidates.map(({ altered }, nth) =>
    Array.from({ length: counts[nth] ?? 0 }, (_, place) =>
      altered?.has(place) ? undefined : found[nth]?.passages[place],
    ),
  );
  const noteCosines = candidates.map(({ altered }, nth) => (altered?.size ? undefined : found[nth]?.whole));
  const meaningOf = spread(cosines.flat());
  const noteMeaningOf = spread(noteCosines);
  const topPassage = largest(matches?.flatMap(({ passages }) => passages.map(({ bm25 }) => bm25)));
  const topNote = largest(matches?.map(({ note }) => note));

  // Where no note has much of the query, the best of a poor lot must not outrank a note that means the same.
  const trust = meaning ? Math.min(1, largest(matches?.map(({ noteCoverage }) => noteCoverage)) / FAIR_COVERAGE) : 1;

  return candidates.flatMap((candidate, nth) => {
    const match = matches?.[nth];
    const standing = standingSignals(candidate.note, period, now);
    const own = (cosines[nth] ?? []).map((cosine, place) => {
      const passage = (trust * (match?.passages[place]?.bm25 ?? 0)) / topPassage;
      // No vector yet: use the keyword score in its place, so that new notes do not rank last.
      const standIn = meaning ? passage * (match?.passages[place]?.coverage ?? 0) : 0;
      return { passage, meaning: meaningOf(cosine) ?? standIn };
    });
    const strength = (place: number): number => ((own[place]?.passage ?? 0) + (own[place]?.meaning ?? 0)) / 2;
    return own.map(({ passage, meaning }, place): Evidence => {
      const { coverage = 0, pairs = 0, exact = 0 } = match?.passages[place] ?? {};
      const signals: Signals = {
        passage,
        note: (trust * (match?.note ?? 0)) / topNote,
        coverage,
        noteCoverage: match?.noteCoverage ?? 0,
        name: match?.nameCoverage ?? 0,
        pairs,
        exact,
        meaning,
        noteMeaning: noteMeaningOf(noteCosines[nth]) ?? meaning,
        previous: strength(place - 1),
        next: strength(place + 1),
        opening: candidate.position + place === 0 ? strength(place) : 0,
        ...standing,
      };
      return { candidate, place, signals, cosine: cosines[nth]?.[place] };
    });
  });
}

function largest(values: readonly number[] = []): number {
  return values.reduce((most, value) => Math.max(most, value), Number.MIN_VALUE);
}

/** In a memory of few notes the last cosine may be nearly the best, which must not turn a near tie into a gulf. */
function spread(cosines: readonly (number | undefined)[]): (cosine?: number) => number | undefined {
  const known = cosines.filter((cosine) => cosine !== undefined).sort((a, b) => b - a);
  const best = known[0] ?? 0;
  const last = known[Math.min(known.length, COSINE_DEPTH) - 1] ?? 0;
  const floor =
    known.length < COSINE_DEPTH / 5 ? Math.min(last, best - LEAST_COSINE_SPREAD) : Math.min(last, best - 0.01);
  return (cosine) => (cosine === undefined ? undefined : Math.max(0, (cosine - floor) / (best - floor)));
}

function standingSignals(
  note: NoteRecord,
  period: Period | undefined,
  now: Date,
): Pick<Signals, "date" | "tier" | "age" | "feedback" | "importance"> {
  const days = period && daysOutside(period, note.day);
  const { up, down, uses } = note.standing;
  const importance = Number.parseFloat(String(note.fields.importance));
  const ageDays = Math.floor(Math.max(0, now.getTime() - Date.parse(note.day)) / DAY_MS);
  return {
    // What happened is often written down some days later, and seldom before.
    date: days === undefined ? 0 : Math.exp(days < 0 ? days / 2 : -days / 8),
    tier: TIER_RANK[note.tier ?? ""] ?? 0.7,
    age: 365 / (365 + ageDays),
    feedback: Math.tanh(sum([up, -down, Math.min(uses, 10) / 10]) / 3),
    importance: Number.isNaN(importance) ? 0 : 2 * Math.min(1, Math.max(0, importance)) - 1,
  };
}
