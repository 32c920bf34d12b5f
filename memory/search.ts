import { z } from "zod";
import { LIMITS } from "../notes/limits.js";
import { contextResultSchema, context as packContext } from "../recall/context.js";
import { search as findHits, searchResultSchema } from "../recall/search.js";
import { filterInput, queryInput, searchFilter } from "./inputs.js";
import { defineOperation } from "./operation.js";

const recallFields = {
  mode: z.enum(["keyword", "semantic", "hybrid"]).default("hybrid"),
  ...filterInput.shape,
  plain: z.boolean().optional().describe("Read quotes and `-word` as ordinary text, as in a prompt."),
};

export const search = defineOperation({
  summary: "Find the notes that best answer a query, by keyword and by meaning: one hit for each note.",
  access: "read",
  input: z.object({
    query: queryInput.describe('Plain words. A "quoted phrase" must occur, and a -word must not.'),
    ...recallFields,
    limit: z.int().min(1).max(200).default(10),
    explain: z.boolean().optional().describe("Show what each signal added to each score."),
  }),
  output: searchResultSchema,
  run(session, input) {
    const { query, mode, limit, explain, plain } = input;
    return findHits(session.indexes, query, { mode, limit, explain, plain, filter: searchFilter(session, input) });
  },
});

export const context = defineOperation({
  summary: "Pack the standing rules and the best passages for a query into a budget, with citations.",
  access: "read",
  input: z.object({
    query: z.string().max(LIMITS.queryChars).optional().describe("With none, the context holds the rules alone."),
    ...recallFields,
    maxChars: z.int().min(1).max(200_000).optional().describe("Default: 4,000, unless `maxTokens` is given."),
    maxTokens: z.int().min(1).max(50_000).optional(),
    rules: z.boolean().default(true).describe("Lead with core context, instructions and preferences."),
    minConfidence: z.number().min(0).max(1).optional().describe("Below this confidence, recall nothing."),
    minShare: z.number().min(0).max(1).optional().describe("Leave out passages under this share of the best score."),
  }),
  output: contextResultSchema,
  run(session, input) {
    const { query, mode, plain, maxChars, maxTokens, rules, minConfidence, minShare } = input;
    const options = { mode, plain, maxChars, maxTokens, rules, minConfidence, minShare };
    return packContext(session.indexes, query, { ...options, filter: searchFilter(session, input) });
  },
});
