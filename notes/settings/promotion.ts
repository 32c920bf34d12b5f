import { z } from "zod";

/** What is promoted and distilled. */
export const promotionSettings = {
  promote: z.strictObject({}).prefault({}),
};
