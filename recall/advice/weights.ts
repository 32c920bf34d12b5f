// bench/fit-advice.ts fits and prints these. docs/benchmarks.md says on what, and how they do on other projects.
import type { Features } from "./features.js";

/** Of a logistic model. A feature that is not named earned nothing. */
export type Weights = Record<"notes" | "dialogue", Partial<Features>>;

/** The chance at which a line is given unasked. Talk that no model has read is all there is of its session, so it needs less. */
export type Gate = Record<"unreadTalk" | "other", number>;

export const WEIGHTS: Weights = {
  notes: {
    bias: -10.12,
    coverage: 2.12,
    held: 1.09,
    noteMeaning: 4.9,
    note: 2.8,
  },
  dialogue: {
    bias: -9.53,
    held: 1.17,
    meaning: 1.25,
    note: 2.51,
    request: 1.49,
    explains: 0.52,
    items: -0.45,
    length: 0.54,
  },
};

export const GATE: Gate = { unreadTalk: 0.034, other: 0.061 };
