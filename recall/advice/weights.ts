// bench/fit-advice.ts fits and prints these. docs/benchmarks.md says on what, and how they do on other projects.
import type { Features } from "./features.js";

/** Of a logistic model. A feature that is not named earned nothing. */
export type Weights = Record<"notes" | "dialogue", Partial<Features>>;

/** The chance at which a line is given unasked. Talk that no model has read is all there is of its session, so it needs less. */
export type Gate = Record<"unreadTalk" | "other", number>;

export const WEIGHTS: Weights = {
  notes: {
    bias: -9.29,
    held: 1.24,
    noteMeaning: 4.17,
    note: 3.54,
  },
  dialogue: {
    bias: -9.3,
    held: 1.11,
    meaning: 1.19,
    note: 2.49,
    name: -1.3,
    request: 1.5,
    explains: 0.49,
    items: -0.44,
    length: 0.62,
  },
};

export const GATE: Gate = { unreadTalk: 0.035, other: 0.13 };
