import { z } from "zod";

/** What the jobs read, and what they keep. */
export const pipelineSettings = {
  digest: z.strictObject({}).prefault({}),
};
