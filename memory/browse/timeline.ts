import { z } from "zod";
import { shorten } from "../../notes/text.js";
import { filterInput, limitInput, offsetInput, orderInput, periodInput, searchFilter } from "../inputs.js";
import { pageIn } from "../lookup.js";
import { memorySchema } from "../memory.js";
import { defineOperation } from "../operation.js";
import { replacementOf, replacementSchema } from "./replacement.js";
import { textCharsInput } from "./shown.js";

export const timeline = defineOperation({
  summary: "List memories in order of time, with their text. Pick this for what happened between two dates.",
  access: "read",
  input: z.object({
    ...periodInput.shape,
    ...filterInput.shape,
    order: orderInput,
    includeSuperseded: z.boolean().default(true).describe("Also list memories that a newer one replaced."),
    limit: limitInput(50, 500),
    offset: offsetInput,
    textChars: textCharsInput,
  }),
  output: z.object({
    memories: z.array(memorySchema.extend(replacementSchema.shape)),
    nextOffset: z.int().optional().describe("Absent on the last page."),
  }),
  async run(session, input) {
    const filter = { ...searchFilter(session, input), includeSuperseded: input.includeSuperseded && !input.asOf };
    const { memories, nextOffset } = await pageIn(session, filter, input);
    return {
      memories: memories.map((one) => ({
        ...one,
        ...replacementOf(session, one.id),
        text: shorten(one.text, input.textChars),
      })),
      nextOffset,
    };
  },
});
