import { distance } from "fastest-levenshtein";

export interface Lookalike {
  /** The one that comes later in the list given. */
  alias: string;
  of: string;
  similarity: number;
}

/** Pairs of keys that may be one thing, the most alike first. Names with different numbers in them never are. */
export function lookalikes(keys: readonly string[], threshold: number): Lookalike[] {
  const names = keys.map((key) => ({ key, letters: key.replace(/[ .]/g, ""), numbers: key.match(/\d+/g)?.join() }));
  const pairs: Lookalike[] = [];
  for (const [place, one] of names.entries()) {
    for (const other of names.slice(place + 1)) {
      const [a, b] = [one.letters.length, other.letters.length];
      if (one.numbers !== other.numbers || Math.min(a, b) / Math.max(a, b) < threshold) continue;
      const similarity = 1 - distance(one.letters, other.letters) / Math.max(a, b);
      if (similarity >= threshold) pairs.push({ alias: other.key, of: one.key, similarity });
    }
  }
  return pairs.sort((a, b) => b.similarity - a.similarity);
}
