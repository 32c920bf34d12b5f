// bench/fit-advice.ts fits and prints these. docs/benchmarks.md says on what, and how they do on other projects.
import type { Features } from "./features.js";

/** Of a logistic model. A feature that is not named earned nothing. */
export type Weights = Record<"notes" | "dialogue", Partial<Features>>;

/** The chance at which a line is given unasked. Talk that no model has read is all there is of its session, so it needs less. */
export type Gate = Record<"unreadTalk" | "other", number>;

export const WEIGHTS: Weights = {
  notes: {
    bias: -9.59,
    held: 1.32,
    noteMeaning: 3.97,
    note: 3.56,
  },
  dialogue: {
    bias: -9.44,
    held: 1.17,
    meaning: 1.27,
    note: 2.41,
    request: 1.47,
    explains: 0.53,
    items: -0.49,
    length: 0.52,
  },
};

export const GATE: Gate = { unreadTalk: 0.035, other: 0.087 };
