import { z } from "zod";
import { narrowed, seesAll, visibleTo } from "../access/caller.js";
import { type Condition, type Filter, facet } from "../indexers/filter.js";
import { metadataFacet } from "../indexers/metadata/record.js";
import { parseDate } from "../notes/dates.js";
import { StillroomError } from "../notes/errors.js";
import { keyInput, scopeInput } from "../notes/inputs.js";
import { LIMITS } from "../notes/limits.js";
import type { Session } from "./operation.js";

export { keyInput, scopeInput };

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

/** A date in any unambiguous spelling: an ISO instant if it has a time of day, else its day. */
export const timeInput = z.string().transform((text, context) => {
  const date = parseDate(text);
  const time = "day" in date && (date.hasClock ? date.time.toISOString() : date.day);
  if (time && /^[1-9]\d{3}-/.test(time)) return time;
  context.addIssue({ code: "custom", message: "problem" in date ? date.problem : "give a year from 1000 to 9999" });
  return z.NEVER;
});

/** A count that is refused when it is out of range. */
export function limitInput(fallback: number, most: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(most).default(fallback).describe("The most to return.");
}

export const orderInput = z.enum(["newest", "oldest"]).default("newest").describe("Which come first.");

export const maxTokensInput = z
  .int()
  .min(1)
  .max(50_000)
  .optional()
  .describe("The budget in tokens. With `maxChars` too, both hold.");

export const offsetInput = z
  .int()
  .min(0)
  .max(1_000_000)
  .default(0)
  .describe("How many to pass over, for a later page.");

/** A count that is brought into range, not refused. */
export function clamped(fallback: number, most: number): z.ZodType<number, number | undefined> {
  return z
    .int()
    .default(fallback)
    .transform((count) => Math.min(most, Math.max(1, count)))
    .describe(`From 1 to ${most}.`);
}

/** Unlike `createdAfter` and `createdBefore`, these also date a note that states no `created`. */
export const periodInput = z.object({
  from: timeInput.optional().describe("Created, else last saved, on this day or at this instant, or later."),
  to: timeInput.optional().describe("The same, or earlier."),
});

export function withinPeriod(filter: Filter, { from, to }: z.output<typeof periodInput>): Filter {
  if (!from && !to) return filter;
  const fieldFor = (bound: string): "time" | "day" => (bound.includes("T") ? "time" : "day");
  const all: Condition[] = filter.where ? [filter.where] : [];
  if (from) all.push({ field: fieldFor(from), from });
  if (to) all.push({ field: fieldFor(to), to });
  return { ...filter, where: { all } };
}

/** The filters that search and context share. */
export const filterInput = z.object({
  collections: namesInput.optional().describe("Default: all, less those that settings leave out."),
  ...scopeInput.shape,
  onlyProject: z.boolean().optional().describe("With `project`: leave out the notes that have none."),
  tiers: namesInput.optional().describe("Any of these tiers, such as `session`, `working` or `distilled`."),
  categories: namesInput.optional().describe("Any of these values of a note's `category`."),
  kinds: namesInput.optional().describe("Any of these kinds, such as `fact`, `preference` or `decision`."),
  tags: namesInput.optional().describe("A note must have all of them."),
  metadata: z
    .record(nameInput, z.union([nameInput, z.number(), z.boolean()]))
    .refine((values) => Object.keys(values).length <= 32, "give at most 32 keys")
    .optional()
    .describe("A note's metadata must have all of these values."),
  createdAfter: dayInput.optional().describe("Inclusive."),
  createdBefore: dayInput.optional().describe("Inclusive."),
  asOf: dayInput.optional().describe("Answer from the notes that were current on this day."),
});

/** What a search may look at: the filters given, within the default collections and what the caller may see. */
export function searchFilter(session: Session, given: z.output<typeof filterInput>): Filter {
  const { collections, tiers, categories, kinds, tags, metadata = {}, createdAfter, createdBefore, asOf } = given;
  const known = session.indexes.settings.collections;
  const unknown = collections?.find((asked) => !known.some(({ name }) => name === asked));
  if (unknown !== undefined && seesAll(session.caller)) {
    const message = `There is no collection "${unknown}". Known: ${known.map(({ name }) => name).join(", ")}.`;
    throw new StillroomError("invalid_input", message, { field: "collections" });
  }
  const usual = known.filter(({ includeByDefault }) => includeByDefault);
  const all: Condition[] = Object.entries(metadata).map(([key, value]) => metadataFacet(key, value));
  if (!collections?.length && usual.length < known.length) {
    all.push({ any: usual.map(({ name }) => facet("collection", name)) });
  }
  const { caller } = narrowed(session, given);
  if (given.onlyProject && caller.scope.project) all.push(facet("project", caller.scope.project));
  const filter = { collections, tiers, categories, kinds, tags, createdAfter, createdBefore, asOf };
  return visibleTo(caller, { ...filter, project: caller.scope.project, where: all.length > 0 ? { all } : undefined });
}
