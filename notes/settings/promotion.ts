import { z } from "zod";
import { textList } from "./core.js";

/** What is promoted and distilled. */
export const promotionSettings = {
  promote: z
    .strictObject({
      readSessions: z
        .boolean()
        .default(false)
        .describe("Send each finished session's redacted dialogue to the `writer`, which writes its lessons."),
      dailyTokens: z.int().min(1).default(500_000).describe("Tokens that reading sessions may spend in a day."),
      quietMinutes: z
        .number()
        .min(0)
        .default(5)
        .describe("How long a session must have been quiet before the writer reads it."),
      exclude: textList.default([]).describe("Projects that no language model sees: names, or globs of them."),
      excludeAgents: textList.default([]).describe("Agents whose sessions no language model sees, such as `codex`."),
      minScore: z.int().min(1).default(6).describe("The score at which a person's statement becomes a working note."),
      reviewScore: z.int().min(1).default(4).describe("The score at which it waits in `stillroom review`."),
      reflect: z.boolean().default(true).describe("Let a language model propose insights and procedures."),
    })
    .prefault({}),
  distil: z
    .strictObject({
      afterDays: z.int().min(0).default(14).describe("The age at which a working note joins a page."),
      maxLines: z.int().min(1).default(100).describe("The most facts on one page. The rest stay in their notes."),
      summaries: z.boolean().default(true).describe("Let the `writer` open each page with a summary of its notes."),
    })
    .prefault({}),
};
