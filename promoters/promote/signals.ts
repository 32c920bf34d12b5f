/** Everything that moves a candidate's score, in points, with the words that explain it. docs/promotion.md lists them. */
export const SIGNALS = {
  standing: [6, "a standing instruction"],
  preference: [6, "a stated preference"],
  remember: [6, "asked to be remembered"],
  identity: [6, "says who the person is"],
  decision: [4, "a decision"],
  proposal: [2, "a choice for the work in hand"],
  convention: [4, "how things are done here"],
  taste: [4, "a liking or a habit"],
  complaint: [4, "a complaint about the agent's habits"],
  reminder: [3, "a reminder"],
  correction: [3, "a correction"],
  choice: [3, "names what to use"],
  prohibition: [3, "says what not to do"],
  fact: [3, "a fact with a value"],
  finding: [3, "a finding"],
  cause: [3, "names a cause or a remedy"],
  emphatic: [3, "said with emphasis, or not for the first time"],
  general: [3, "holds for the whole project"],
  reason: [2, "gives its reason"],
  contrast: [2, "names what it replaces"],
  recurs: [3, "said in a second session"],
  used: [1, "its session was recalled later"],
  helpful: [1, "its session was marked helpful"],
  hedged: [-2, "hedged"],
  pasted: [-2, "part of a long brief or pasted text"],
  long: [-2, "too long to be one statement"],
  terse: [-2, "too short to tell when it applies"],
  dangling: [-2, "points at something outside itself"],
  momentary: [-3, "only for the moment"],
  secret: [-12, "holds a secret, which was masked"],
  template: [-6, "part of a prompt that is sent again and again"],
} as const satisfies Record<string, readonly [number, string]>;

export type Signal = keyof typeof SIGNALS;

/** Signals which show that the words were meant to last. Patterns cannot tell what else does. */
const CERTAIN: readonly Signal[] = [
  "standing",
  "preference",
  "remember",
  "identity",
  "decision",
  "convention",
  "general",
  "emphatic",
  "recurs",
  "finding",
];

/** One point short of what is promoted by default. */
const MOST_IF_UNCERTAIN = 5;

export function scoreOf(signals: readonly Signal[]): number {
  const sum = signals.reduce((score, signal) => score + SIGNALS[signal][0], 0);
  return signals.some((signal) => CERTAIN.includes(signal)) ? sum : Math.min(sum, MOST_IF_UNCERTAIN);
}

/** Such as `a correction +3`. */
export function reasonsOf(signals: readonly Signal[]): string[] {
  return signals.map((signal) => {
    const [points, words] = SIGNALS[signal];
    return `${words} ${points > 0 ? "+" : ""}${points}`;
  });
}

/** The names of the tests that hold. */
export function signalsWhere(tests: Partial<Record<Signal, boolean>>): Signal[] {
  return (Object.keys(tests) as Signal[]).filter((signal) => tests[signal]);
}
