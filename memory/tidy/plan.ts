import { z } from "zod";
import { definedParts } from "../../access/caller.js";
import { fold, wordsOf } from "../../indexers/fulltext/terms.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { MAX_TEXT_CHARS, type Memory } from "../memory.js";
import { ageDaysOf, HALF_LIFE_DAYS, NEUTRAL_IMPORTANCE, worthOf } from "./worth.js";

const bound = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).default(fallback);

export const criteriaInput = z.object({
  staleDays: bound(90).describe("Stale: older than this, and under both `minWorth` and `minImportance`."),
  minWorth: bound(0.2).describe("Worth runs from 0 to 1, and weighs importance, age, use and feedback."),
  minImportance: bound(0.3).describe("A memory that states no importance has 0.5."),
  lowValue: bound(0.3).describe("Of low value: never used, and its worth plus half its importance is under this."),
  similarity: z.number().positive().default(0.92).describe("Duplicates: this share of their words is in both."),
  duplicates: z
    .enum(["join", "replace"])
    .default("join")
    .describe("`join`: the worthier takes in the other's words. `replace`: the newer stands as it is."),
  halfLifeDays: z.number().positive().default(HALF_LIFE_DAYS).describe("The part of worth that is recency halves."),
});

type Criteria = z.output<typeof criteriaInput>;

export const FINDINGS = ["stale", "low-value", "duplicate", "spared"] as const;

export interface Finding {
  /** `spared`: old enough to be stale, but worth keeping. */
  finding: (typeof FINDINGS)[number];
  memory: Memory;
  worth: number;
  /** Holds none of its text. */
  reason: string;
  /** The memory that takes a duplicate's place. */
  into?: Memory;
  /** Its text is added to that one's, which does not say it word for word. */
  joins?: boolean;
}

/** Joining loses no words, so a short memory may join one that holds most of them. */
const SHORT = { words: 30, share: 0.8 };

const wordsIn = ({ text }: Memory): string[] => wordsOf(fold(text).toLowerCase());
const wording = (memory: Memory): string => ` ${wordsIn(memory).join(" ")} `;

/** What to do with these memories, which come newest first. Only those of one scope are ever compared. */
export function planTidy(memories: readonly Memory[], criteria: Criteria, now: Date): Finding[] {
  const weighed = memories.map((memory) => ({ memory, worth: worthOf(memory, now, criteria.halfLifeDays) }));
  const judged = weighed.flatMap((one) => verdictOn(one, criteria, now) ?? []);
  const leaving = new Set(judged.filter(({ finding }) => finding !== "spared").map(({ memory }) => memory));
  const staying = weighed.filter(({ memory }) => !leaving.has(memory));
  if (criteria.duplicates === "join") staying.sort((a, b) => b.worth - a.worth);
  return [...judged, ...duplicatesAmong(staying, criteria)];
}

type Weighed = Pick<Finding, "memory" | "worth">;

function verdictOn(one: Weighed, criteria: Criteria, now: Date): Finding | undefined {
  const { memory, worth } = one;
  const { importance = NEUTRAL_IMPORTANCE, uses } = memory;
  const ageDays = ageDaysOf(memory, now);
  const isOld = ageDays > criteria.staleDays;
  const reason = `${Math.floor(ageDays)} days old, used ${uses} times, with worth ${worth} and importance ${importance}`;
  if (isOld && worth < criteria.minWorth && importance < criteria.minImportance) {
    return { ...one, finding: "stale", reason };
  }
  if (uses === 0 && worth + importance / 2 < criteria.lowValue) return { ...one, finding: "low-value", reason };
  return isOld ? { ...one, finding: "spared", reason } : undefined;
}

interface Keeper {
  memory: Memory;
  words: number;
  chars: number;
}

/** Each memory is compared with the earlier ones that stay, so nothing goes into a memory that itself leaves. */
function duplicatesAmong(ordered: readonly Weighed[], { similarity, duplicates }: Criteria): Finding[] {
  const holders = new Map<string, Keeper[]>();
  return ordered.flatMap((one): Finding[] => {
    const { memory } = one;
    const scopeKey = scopeKeyOf(definedParts(memory));
    const keys = [...new Set(wordsIn(memory))].map((word) => scopeKey + word);
    const shared = new Map<Keeper, number>();
    for (const key of keys)
      for (const keeper of holders.get(key) ?? []) shared.set(keeper, (shared.get(keeper) ?? 0) + 1);
    for (const [keeper, count] of shared) {
      const fewer = Math.min(keys.length, keeper.words);
      const isShort = duplicates === "join" && fewer <= SHORT.words && count / fewer >= SHORT.share;
      const share = count / (keys.length + keeper.words - count);
      if ((share < similarity && !isShort) || keeper.chars + memory.text.length > MAX_TEXT_CHARS) continue;
      keeper.chars += memory.text.length + "\n\n".length;
      const reason = `${Math.round((100 * count) / keys.length)}% of its words are in another memory`;
      const joins = duplicates === "join" && !wording(keeper.memory).includes(wording(memory));
      return [{ ...one, finding: "duplicate", reason, into: keeper.memory, joins }];
    }
    const keeper = { memory, words: keys.length, chars: memory.text.length + "\n\n".length };
    for (const key of keys) if (!holders.get(key)?.push(keeper)) holders.set(key, [keeper]);
    return [];
  });
}
