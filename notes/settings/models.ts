import { z } from "zod";

/** Which models run, and where. */
export const modelSettings = {
  embedding: z.strictObject({}).prefault({}),
};
