import { z } from "zod";
import { narrowed, visibleTo } from "../../access/caller.js";
import { conditionOf, type Filter, FORGOTTEN } from "../../indexers/filter.js";
import { rowsCreated, valuesAmong } from "../../indexers/metadata/queries.js";
import { type Selection, select } from "../../indexers/metadata/selection.js";
import { addDays } from "../../notes/dates.js";
import { calendarOf, isTimeZone } from "../../notes/time-zone.js";
import { limitInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";

const tiersSchema = z.object({
  session: z.int(),
  working: z.int(),
  distilled: z.int(),
  other: z.int().describe("Notes of no tier, such as a vault's."),
});

/** The notes that the caller may see and that pass a filter. It is kept, so asking again costs only what has changed. */
export function selected({ indexes, caller }: Session, filter: Filter = {}): Selection {
  return select(indexes.metadata, conditionOf(visibleTo(caller, filter)));
}

const MOST_TAGS = 500;

const timeZoneInput = z.string().max(64).refine(isTimeZone, "give a time zone such as Europe/Lisbon");

export const overview = defineOperation({
  summary: "Count the notes in each tier, and those created on each recent day.",
  access: "read",
  input: z.object({
    days: limitInput(30, 366).describe("How many recent days to count."),
    timeZone: timeZoneInput.optional().describe("Where those days begin and end. Default: the service's own."),
    withTags: z.boolean().optional().describe("Also list the most used tags."),
    ...scopeInput.shape,
  }),
  output: z.object({
    notes: z.int().describe("Neither superseded nor forgotten."),
    tiers: tiersSchema,
    superseded: z.int(),
    forgotten: z.int(),
    activity: z.array(tiersSchema.extend({ day: z.string() })).describe("Oldest first, ending today."),
    collections: z.array(z.string()).describe("Those with a note in them."),
    projects: z.array(z.string()),
    tags: z.array(z.string()).optional().describe(`With \`withTags\`: the ${MOST_TAGS} most used, by name.`),
    lastActivity: z.string().optional(),
  }),
  run(outer, input) {
    const session = narrowed(outer, input);
    const { metadata } = session.indexes;
    const all = selected(session);
    const ofTier = (tier: string): Selection => selected(session, { tiers: [tier] });
    const tiers = { session: ofTier("session"), working: ofTier("working"), distilled: ofTier("distilled") };
    const countsBy = (count: (selection: Selection) => number): z.output<typeof tiersSchema> => {
      const [session, working, distilled] = [count(tiers.session), count(tiers.working), count(tiers.distilled)];
      return { session, working, distilled, other: count(all) - session - working - distilled };
    };
    const { dayOf, startOf } = calendarOf(input.timeZone);
    const activity = Array.from({ length: input.days }, (_, place) => {
      const day = addDays(dayOf(new Date()), place + 1 - input.days);
      const rows = rowsCreated(metadata, startOf(day), startOf(addDays(day, 1)));
      return { day, ...countsBy((selection) => rows.filter((row) => selection.has(row)).length) };
    });
    return {
      notes: all.size,
      tiers: countsBy(({ size }) => size),
      superseded: selected(session, { includeSuperseded: true }).size - all.size,
      forgotten: selected(session, { includeSuperseded: true, includeForgotten: true, where: FORGOTTEN }).size,
      activity,
      collections: valuesAmong(metadata, "collection", all),
      projects: valuesAmong(metadata, "project", all),
      tags: input.withTags ? commonTags(session) : undefined,
      lastActivity: metadata.list(visibleTo(session.caller), { limit: 1 })[0]?.time,
    };
  },
});

function commonTags({ indexes, caller }: Session): string[] {
  const mostUsedFirst = [...indexes.metadata.countBy("tag", visibleTo(caller))].sort(([, a], [, b]) => b - a);
  return mostUsedFirst
    .slice(0, MOST_TAGS)
    .map(([tag]) => tag)
    .sort();
}
