import { z } from "zod";

export const archiveSettings = {
  archive: z
    .strictObject({
      path: z.string().optional().describe("The archive's folder, often a mount. It must exist."),
      timeoutSeconds: z.number().positive().default(5).describe("How long its mount may take to answer."),
    })
    .prefault({}),
};
