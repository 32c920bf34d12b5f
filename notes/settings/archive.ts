import { z } from "zod";

export const archiveSettings = {
  archive: z
    .strictObject({
      path: z.string().optional().describe("The archive's folder, often a mount. It must exist."),
    })
    .prefault({}),
};
