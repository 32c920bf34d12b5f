import { z } from "zod";
import { DEFAULT_CATEGORY } from "../../indexers/metadata/record.js";
import { clamped, dayInput, queryInput, searchFilter } from "../../memory/inputs.js";
import { categoryInput, oneOrNone, tierInput } from "../../memory/listing.js";
import { defineOperation } from "../../memory/operation.js";
import { pageOf } from "../../recall/page.js";
import { rank } from "../../recall/rank.js";
import { hitOf } from "../../recall/search.js";

/** Forge's users know their one index by this name, whichever engine holds it. */
const INDEX_NAME = "claude-memory";

const rowSchema = z.object({
  index: z.string(),
  path: z.string(),
  title: z.string(),
  category: z.string(),
  tier: z.string().nullable(),
  created: z.string().nullable(),
  snippet: z.string(),
  line: z.int(),
  score: z.number(),
});

export const searchFulltext = defineOperation({
  summary:
    "Search the whole text of every note by keyword (BM25). Pick this for exact words: a name, identifier, path, version or error message. For a question in other words than the note's, use semantic search.",
  access: "read",
  input: z.object({
    query: queryInput.describe('Plain words. A "quoted phrase" must occur, and a -word must not.'),
    category: categoryInput,
    tier: tierInput,
    created_after: dayInput.nullish().describe("YYYY-MM-DD, inclusive."),
    created_before: dayInput.nullish().describe("YYYY-MM-DD, inclusive."),
    max_results: clamped(10, 50),
  }),
  output: z.object({ result: z.array(rowSchema), notices: z.array(z.string()), degraded: z.array(z.string()) }),
  async run(session, input) {
    const filter = searchFilter(session, {
      categories: oneOrNone(input.category),
      tiers: oneOrNone(input.tier),
      createdAfter: input.created_after ?? undefined,
      createdBefore: input.created_before ?? undefined,
    });
    const ranking = await rank(session.indexes, input.query, { mode: "keyword", filter, limit: input.max_results });
    const result = pageOf(session.indexes.metadata, ranking, input.max_results).map((ranked) => {
      const { path, title, text: snippet, line, score, tier = null } = hitOf(ranked, ranking);
      const { category = DEFAULT_CATEGORY, created = null } = ranked.candidate.note;
      return { index: INDEX_NAME, path, title, category, tier, created, snippet, line, score };
    });
    return { result, notices: ranking.notices, degraded: ranking.degraded };
  },
});
