import { z } from "zod";
import { narrowed } from "../access/caller.js";
import { type Condition, type Filter, facet, scopePart } from "../indexers/filter.js";
import { STATUSES, withStatus } from "../indexers/liveness.js";
import { SCOPE_KEYS } from "../notes/scope.js";
import { filterInput, keyInput, limitInput, orderInput, periodInput, searchFilter } from "./inputs.js";
import { pageIn } from "./lookup.js";
import { addressInput, MAX_BATCH, memoryOf, memorySchema, noteAt } from "./memory.js";
import { defineOperation } from "./operation.js";
import { openScreen } from "./screen.js";

export const getMemory = defineOperation({
  summary: "One memory with all its fields, by id or external id. A forgotten one is not found.",
  access: "read",
  input: addressInput,
  output: memorySchema,
  async run(outer, input) {
    const session = narrowed(outer, input);
    return memoryOf(session, await noteAt(session, input));
  },
});

export const listMemories = defineOperation({
  summary: "List memories with their text, by scope, key, kind, tier, status or time.",
  access: "read",
  input: filterInput.omit({ asOf: true }).extend({
    exactScope: z.boolean().optional().describe("Only memories whose scope is just the one given: no more, no less."),
    externalId: keyInput.optional().describe("Only those remembered under this key."),
    subject: keyInput.optional().describe("Only those with this `subject`."),
    status: z
      .enum([...STATUSES, "any"])
      .default("active")
      .describe("`any` is all but the forgotten."),
    ...periodInput.shape,
    order: orderInput,
    limit: limitInput(50, MAX_BATCH),
    offset: z.int().min(0).default(0).describe("How many to pass over, for a later page."),
  }),
  output: z.object({
    memories: z.array(memorySchema),
    total: z.int().describe("How many pass the filters."),
    nextOffset: z.int().optional().describe("Absent on the last page."),
  }),
  async run(session, input) {
    const { externalId, subject, status } = input;
    const { settings } = session.indexes;
    const { scope } = narrowed(session, input).caller;
    const screen = await openScreen(settings);
    const filter = searchFilter(session, input);
    const conditions: (Condition | "" | undefined)[] = [
      filter.where,
      externalId && facet("external_id", screen.key(externalId)),
      subject && facet("subject", screen.key(subject)),
      ...(input.exactScope ? SCOPE_KEYS.map((part) => scopePart(part, scope[part])) : []),
      status === "any" ? undefined : withStatus(status),
    ];
    const wanted: Filter = {
      ...filter,
      includeSuperseded: true,
      includeForgotten: status === "forgotten",
      where: { all: conditions.filter((condition): condition is Condition => Boolean(condition)) },
    };
    const { memories, nextOffset, countAll } = await pageIn(session, wanted, input);
    return { memories, total: countAll(), nextOffset };
  },
});
