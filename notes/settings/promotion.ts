import { z } from "zod";

/** What is promoted and distilled. */
export const promotionSettings = {
  promote: z
    .strictObject({
      minScore: z.int().min(1).default(6).describe("The score at which a candidate becomes a working note."),
      reviewScore: z.int().min(1).default(4).describe("The score at which a candidate waits in `stillroom review`."),
      reflect: z.boolean().default(true).describe("Let a language model propose insights and procedures."),
    })
    .prefault({}),
  distil: z
    .strictObject({
      afterDays: z.int().min(0).default(14).describe("The age at which a working note joins a page."),
      maxLines: z.int().min(1).default(100).describe("The most facts on one page. The rest stay in their notes."),
    })
    .prefault({}),
};
