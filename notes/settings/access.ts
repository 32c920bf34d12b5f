import { z } from "zod";

/** Who may call the services, and whom they call back. */
export const accessSettings = {
  auth: z.strictObject({}).prefault({}),
};
