import { z } from "zod";
import { type Condition, type Filter, facet } from "../indexers/filter.js";
import { parseDate } from "../notes/dates.js";
import { StillroomError } from "../notes/errors.js";
import { LIMITS } from "../notes/limits.js";
import { seesAll, visibleTo } from "./caller.js";
import type { Session } from "./operation.js";

export const queryInput = z.string().max(LIMITS.queryChars).trim().min(1, "give some words to search for");
export const nameInput = z.string().max(1024);
export const namesInput = z.array(nameInput).max(100);

/** A date in any unambiguous spelling, read as its day. */
export const dayInput = z.string().transform((text, context) => {
  const date = parseDate(text);
  if ("day" in date) return date.day;
  context.addIssue({ code: "custom", message: date.problem });
  return z.NEVER;
});

/** A count that is brought into range, not refused. */
export function clamped(fallback: number, most: number): z.ZodType<number, number | undefined> {
  return z
    .int()
    .default(fallback)
    .transform((count) => Math.min(most, Math.max(1, count)))
    .describe(`From 1 to ${most}.`);
}

/** The filters that search and context share. */
export const filterInput = z.object({
  collections: namesInput.optional().describe("Default: all, less those that settings leave out."),
  project: nameInput.optional().describe("That project's notes, and notes of no project."),
  tiers: namesInput.optional(),
  categories: namesInput.optional(),
  kinds: namesInput.optional(),
  tags: namesInput.optional().describe("A note must have all of them."),
  createdAfter: dayInput.optional().describe("Inclusive."),
  createdBefore: dayInput.optional().describe("Inclusive."),
  asOf: dayInput.optional().describe("Answer from the notes that were current on this day."),
});

/** What a search may look at: the filters given, within the default collections and what the caller may see. */
export function searchFilter({ indexes, caller }: Session, given: z.output<typeof filterInput>): Filter {
  const { collections, project, tiers, categories, kinds, tags, createdAfter, createdBefore, asOf } = given;
  const known = indexes.settings.collections;
  const unknown = collections?.find((asked) => !known.some(({ name }) => name === asked));
  if (unknown !== undefined && seesAll(caller)) {
    const message = `There is no collection "${unknown}". Known: ${known.map(({ name }) => name).join(", ")}.`;
    throw new StillroomError("invalid_input", message, { field: "collections" });
  }
  const usual = known.filter(({ includeByDefault }) => includeByDefault);
  const where: Condition | undefined =
    collections?.length || usual.length === known.length
      ? undefined
      : { any: usual.map(({ name }) => facet("collection", name)) };
  return visibleTo(caller, {
    collections,
    project,
    tiers,
    categories,
    kinds,
    tags,
    createdAfter,
    createdBefore,
    asOf,
    where,
  });
}
