import { z } from "zod";
import { narrowed, visibleTo } from "../../access/caller.js";
import { conditionOf, type Filter, FORGOTTEN } from "../../indexers/filter.js";
import { rowsCreated, valuesAmong } from "../../indexers/metadata/queries.js";
import { type Selection, select } from "../../indexers/metadata/selection.js";
import { addDays, type Day, dayOf } from "../../notes/dates.js";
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

const startOf = (day: Day): string => new Date(`${day}T00:00`).toISOString();

export const overview = defineOperation({
  summary: "Count the notes in each tier, and those created on each recent day.",
  access: "read",
  input: z.object({ days: limitInput(30, 366), ...scopeInput.shape }),
  output: z.object({
    notes: z.int().describe("Neither superseded nor forgotten."),
    tiers: tiersSchema,
    superseded: z.int(),
    forgotten: z.int(),
    activity: z.array(tiersSchema.extend({ day: z.string() })).describe("Oldest first, ending today."),
    collections: z.array(z.string()).describe("Those with a note in them."),
    projects: z.array(z.string()),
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
      lastActivity: metadata.list(visibleTo(session.caller), { limit: 1 })[0]?.time,
    };
  },
});
