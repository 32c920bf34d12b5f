import { lacking } from "../language/words.js";
import type { Assertion } from "./assertions.js";
import { disagree, keysOf } from "./claims.js";

/** As much of a working note as a comparison needs. */
export interface Side {
  /** A day or an ISO instant. Absent where the note does not say. */
  when?: string;
  /** The terms of its title, which may be all that says what a line such as "Port: 80" is about. */
  topic: string[];
  assertions: Assertion[];
}

export interface Clash {
  /** `outdated`: a newer value. `contradiction`: both cannot hold, and time does not settle it. */
  type: "outdated" | "contradiction";
  /** Whether it is known which came later. */
  isOrdered: boolean;
  older: Assertion;
  newer: Assertion;
}

/** Notes that share none of these cannot clash, so nothing else is compared. */
export function lookupKeys({ assertions }: Side): string[] {
  const keys = assertions.flatMap(({ claim, stance, gist }) => [
    ...(claim ? keysOf(claim) : []),
    stance?.wording ?? "",
    ...(gist && gist.for.length > 0 && gist.for.length <= 2 ? [gist.for.join(" "), ...gist.against.slice(0, 3)] : []),
  ]);
  return [...new Set(keys)].filter(Boolean);
}

/** The first disagreement between two notes of one owner and project, and which of them is the older. */
export function clashOf<T extends Side>(one: T, other: T): (Clash & { sides: [older: T, newer: T] }) | undefined {
  for (const mine of one.assertions) {
    for (const theirs of other.assertions) {
      const isDenial = contradict(mine, theirs);
      const differs = Boolean(mine.claim && theirs.claim && disagree(mine.claim, theirs.claim));
      if (!(isDenial || differs) || areAboutDifferentThings([one, mine], [other, theirs])) continue;
      const order = compareTimes(one.when, other.when) || Number(mine.isChange) - Number(theirs.isChange);
      const [older, newer] = order > 0 ? [theirs, mine] : [mine, theirs];
      const type = order !== 0 && (!isDenial || newer.isChange) ? "outdated" : "contradiction";
      return { type, isOrdered: order !== 0, older, newer, sides: order > 0 ? [other, one] : [one, other] };
    }
  }
  return undefined;
}

/** The same words with one side denied, or one rule turns down the very thing that the other chooses. */
function contradict(one: Assertion, other: Assertion): boolean {
  const isDenied = one.stance?.wording === other.stance?.wording && one.stance?.isDenied !== other.stance?.isDenied;
  return isDenied || turnsDown(one, other) || turnsDown(other, one);
}

function turnsDown({ gist: rule }: Assertion, { gist: other }: Assertion): boolean {
  if (!rule || !other || rule.for.length === 0 || rule.for.length > other.for.length) return false;
  return lacking(other.for, rule.against).length === 0;
}

/** "Timeout: 30" under "Billing service" and "Timeout: 60" under "Search service". */
function areAboutDifferentThings(...[mine, theirs]: [[Side, Assertion], [Side, Assertion]]): boolean {
  const said = [mine[1], theirs[1]].flatMap(({ claim, stance }) => [
    ...(claim ? [...claim.subject, ...claim.detail] : []),
    ...(stance?.wording.split(" ") ?? []),
  ]);
  const [myTopic, theirTopic] = [lacking(mine[0].topic, said), lacking(theirs[0].topic, said)];
  const [onlyMine, onlyTheirs] = [lacking(myTopic, theirTopic), lacking(theirTopic, myTopic)];
  if (onlyMine.length === 0 || onlyTheirs.length === 0) return false;
  const areParallel = onlyMine.length < myTopic.length || (myTopic.length === 1 && theirTopic.length === 1);
  const isVague = (mine[1].claim?.subject.length ?? 2) < 2;
  return isVague || (areParallel && !mine[1].isChange && !theirs[1].isChange);
}

/** A day is neither before nor after an instant within it. */
function compareTimes(one = "", other = ""): number {
  const length = Math.min(one.length, other.length);
  const [a, b] = [one.slice(0, length), other.slice(0, length)];
  return Number(a > b) - Number(a < b);
}
