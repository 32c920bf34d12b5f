import { z } from "zod";
import type { Condition } from "../../indexers/filter.js";
import { filterInput, limitInput, offsetInput, searchFilter, timeInput } from "../inputs.js";
import { memorySchema } from "../memory.js";
import { defineOperation } from "../operation.js";
import { shown, textCharsInput } from "./shown.js";

const fieldFor = (bound: string): "time" | "day" => (bound.includes("T") ? "time" : "day");

export const timeline = defineOperation({
  summary: "List memories in order of time, with their text. Pick this for what happened between two dates.",
  access: "read",
  input: z.object({
    from: timeInput.optional().describe("A day or an instant, inclusive."),
    to: timeInput.optional().describe("A day or an instant, inclusive."),
    ...filterInput.shape,
    order: z.enum(["newest", "oldest"]).default("newest"),
    includeSuperseded: z.boolean().default(true),
    limit: limitInput(50, 500),
    offset: offsetInput,
    textChars: textCharsInput,
  }),
  output: z.object({
    memories: z.array(memorySchema),
    nextOffset: z.int().optional().describe("Absent on the last page."),
  }),
  async run(session, input) {
    const { from, to, order, limit, offset, includeSuperseded } = input;
    const filter = searchFilter(session, input);
    const all: Condition[] = filter.where ? [filter.where] : [];
    if (from) all.push({ field: fieldFor(from), from });
    if (to) all.push({ field: fieldFor(to), to });
    const notes = session.indexes.metadata.list(
      { ...filter, where: { all }, includeSuperseded: includeSuperseded && !filter.asOf },
      { order, offset, limit: limit + 1 },
    );
    return {
      memories: await shown(session, notes.slice(0, limit), input.textChars),
      nextOffset: notes.length > limit ? offset + limit : undefined,
    };
  },
});
