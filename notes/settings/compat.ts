import { z } from "zod";
import { textList } from "./core.js";

/** Other memory systems whose clients Stillroom answers. The service checks the names when it starts. */
export const compatSettings = {
  compat: z
    .strictObject({
      dialects: textList.default([]).describe("Systems to answer as: `loop-memory`, `memforge`, `memory-core`."),
      ports: z
        .record(z.string(), z.int().min(0).max(65_535))
        .default({})
        .describe("A port for each name, in place of that system's usual one."),
    })
    .prefault({}),
};
