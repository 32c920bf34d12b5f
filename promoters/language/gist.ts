import { REASON } from "./clauses.js";
import { lacking, plainQuotes, stemsOf } from "./words.js";

/** What a statement is for and what it is against. "Use pnpm, not npm" is for `pnpm` and against `npm`. */
export interface Gist {
  for: string[];
  against: string[];
}

/** Words that say how a thing was put, and not what it is. */
const MANNER = stemsOf(
  "use using prefer like love want rather instead remember make sure now going forward future ever again let decided chose project repo anymore",
);
const TURN =
  /\b(?:not|never|no longer|cannot|dont|\w+n't|avoid|stop|hate|dislike|instead of|rather than|(?<=\bprefer\w* .{1,120})over)\b([^,;.]*(?:\.\S[^,;.]*)*)/gi;

const ASIDE = new RegExp(`${REASON.source}|, which fails with`, "i");

/** Reasons are left out: a rule is the same rule whatever is said for it. */
export function gistOf(statement: string): Gist {
  const [main = ""] = plainQuotes(statement).split(ASIDE);
  const refused: string[] = [];
  const kept = (stemsOf(main).length > 1 ? main : statement).replace(TURN, (_, phrase: string) => {
    refused.push(phrase);
    return " ";
  });
  const chosen = lacking(stemsOf(kept), MANNER).sort();
  return { for: chosen, against: lacking(stemsOf(refused.join(" ")), [...MANNER, ...chosen]).sort() };
}

export function allTerms(gist: Gist): string[] {
  return [...gist.for, ...gist.against];
}

/** Whether either is against something that the other is for. */
export function areOpposed(one: Gist, other: Gist): boolean {
  return one.against.some((term) => other.for.includes(term)) || other.against.some((term) => one.for.includes(term));
}

/**
 * Whether two statements say one thing. Where each has a word that the other lacks, one may have been swapped for the
 * other (staging for production), so they differ. Only a long statement may gain a word, and never a number.
 */
export function isRepeat(one: Gist, other: Gist): boolean {
  if (areOpposed(one, other)) return false;
  const [short = [], long = []] = [allTerms(one), allTerms(other)].sort((a, b) => a.length - b.length);
  if (short.length === 0 || lacking(short, long).length > 0) return false;
  const added = lacking(long, short);
  const hasSameChoice = one.for.length > 0 && one.for.join() === other.for.join();
  return hasSameChoice || (added.length <= short.length / 6 && !/\d/.test(added.join()));
}

const MAX_COMPARED = 100;

/** Finds earlier statements that a new one repeats, without comparing it with them all. */
export class Repeats<T> {
  private readonly byTerm = new Map<string, { gist: Gist; item: T }[]>();

  add(gist: Gist, item: T): void {
    for (const term of allTerms(gist)) {
      const entries = this.byTerm.get(term) ?? [];
      this.byTerm.set(term, entries);
      entries.push({ gist, item });
    }
  }

  find(gist: Gist): T | undefined {
    const lists = allTerms(gist).map((term) => this.byTerm.get(term) ?? []);
    // The rarest word leads to any repeat that holds them all; the next few, to one that leaves some out.
    const rarest = lists.filter((list) => list.length > 0).sort((a, b) => a.length - b.length);
    for (const list of rarest.slice(0, 4)) {
      const found = list.slice(-MAX_COMPARED).find((entry) => isRepeat(entry.gist, gist));
      if (found) return found.item;
    }
    return undefined;
  }
}
