import { allTerms, areOpposed, type Gist } from "../language/gist.js";
import { lacking } from "../language/words.js";
import { type Claim, disagree, keysOf } from "./claims.js";

/** A sentence of a working note that another note might disagree with. */
export interface Assertion {
  text: string;
  claim?: Claim;
  /** Only for the sentences of a brief note: a denial in the middle of a long one rests on what surrounds it. */
  gist?: Gist;
  isChange: boolean;
}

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
  const keys = assertions.flatMap(({ claim, gist }) => [
    ...(claim ? keysOf(claim) : []),
    ...(gist ? gistKeys(gist) : []),
  ]);
  return [...new Set(keys)].filter(Boolean);
}

function gistKeys(gist: Gist): string[] {
  const choices = gist.for.length > 0 && gist.for.length <= 2 ? [gist.for.join(" "), ...gist.against.slice(0, 3)] : [];
  return [allTerms(gist).sort().join(" "), ...choices];
}

/** The first disagreement between two notes of one owner and project, and which of them is the older. */
export function clashOf<T extends Side>(one: T, other: T): (Clash & { sides: [older: T, newer: T] }) | undefined {
  for (const mine of one.assertions) {
    for (const theirs of other.assertions) {
      const isDenial = Boolean(mine.gist && theirs.gist && contradict(mine.gist, theirs.gist));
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

/** The same words with one side denied, or one turns down the very thing that the other chooses. */
function contradict(one: Gist, other: Gist): boolean {
  const turnsDown = (a: Gist, b: Gist): boolean =>
    a.for.length > 0 && b.for.length > 0 && a.for.length <= b.for.length && lacking(b.for, a.against).length === 0;
  const hasSameTerms = allTerms(one).sort().join() === allTerms(other).sort().join();
  const bothDeny = one.against.length > 0 && other.against.length > 0;
  const isReversed = !bothDeny || (areOpposed({ ...one, for: [] }, other) && areOpposed(one, { ...other, for: [] }));
  return areOpposed(one, other) && ((hasSameTerms && isReversed) || turnsDown(one, other) || turnsDown(other, one));
}

/** "Timeout: 30" under "Billing service" and "Timeout: 60" under "Search service". */
function areAboutDifferentThings(...[mine, theirs]: [[Side, Assertion], [Side, Assertion]]): boolean {
  const said = [mine[1], theirs[1]].flatMap(({ claim, gist }) => [
    ...(claim ? [...claim.subject, ...claim.detail] : []),
    ...(gist ? allTerms(gist) : []),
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
