import { escapedForRegExp } from "../notes/text.js";

/** How often each line holds a phrase, for the lines that do. Lines count from 0. */
export type CountByLine = Map<number, number>;

/**
 * A function that counts the phrases in lines of terms, each term with a space on both sides. It reads the terms once
 * for all phrases, since a search for each would take most of a long prompt's time.
 */
export function phraseCounter(phrases: readonly string[]): (terms: string) => Map<string, CountByLine> {
  const byFirstTerm = new Map<string, string[]>();
  for (const phrase of new Set(phrases)) {
    const [first = ""] = phrase.split(" ", 1);
    byFirstTerm.set(first, [...(byFirstTerm.get(first) ?? []), phrase]);
  }
  const firstTerms = [...byFirstTerm.keys()].map(escapedForRegExp);
  const stops = new RegExp(`\\n| (${firstTerms.join("|")})(?= )`, "g");

  return (terms) => {
    const counts = new Map<string, CountByLine>();
    let line = 0;
    for (let stop = stops.exec(terms); stop; stop = stops.exec(terms)) {
      const { 1: first, index } = stop;
      if (first === undefined) {
        line += 1;
        continue;
      }
      for (const phrase of byFirstTerm.get(first) ?? []) {
        if (!terms.startsWith(phrase, index + 1) || terms[index + 1 + phrase.length] !== " ") continue;
        const byLine = counts.get(phrase) ?? new Map();
        counts.set(phrase, byLine.set(line, (byLine.get(line) ?? 0) + 1));
      }
    }
    return counts;
  };
}
