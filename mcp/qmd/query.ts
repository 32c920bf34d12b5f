import { z } from "zod";
import { seesAll, visibleTo } from "../../access/caller.js";
import type { Filter } from "../../indexers/filter.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { limitInput, namesInput, queryInput, searchFilter } from "../../memory/inputs.js";
import { defineOperation } from "../../memory/operation.js";
import { docidOf } from "../../memory/reading.js";
import { collectionOf } from "../../notes/collections.js";
import type { Settings } from "../../notes/settings/load.js";
import { pageOf } from "../../recall/page.js";
import { type Mode, type Ranked, type Ranking, rank } from "../../recall/rank.js";
import { hitOf, rounded, searchResultSchema, verdictOf } from "../../recall/search.js";

// qmd's interface, over Stillroom's own ranking.

const searchSchema = z.object({
  type: z.enum(["lex", "vec", "hyde"]).describe("lex: keywords. vec: a question. hyde: a passage like the answer."),
  query: queryInput.describe("The keywords, question or passage."),
});

const resultSchema = z.object({
  docid: z.string(),
  file: z.string(),
  title: z.string(),
  score: z.number(),
  context: z.string().nullable(),
  line: z.int(),
  snippet: z.string(),
});

const INTENT_WEIGHT = 0.4;

export const query = defineOperation({
  summary:
    "Search notes by meaning, by keyword or both. Pick this for a question or topic whose wording you do not know. Giving the same words as lex and as vec ranks best. Read a result with get.",
  access: "read",
  input: z.object({
    searches: z.array(searchSchema).min(1).max(10).describe("The first counts double."),
    collections: namesInput.optional().describe("Default: all, less those that settings leave out."),
    intent: z.string().max(2000).optional().describe("What you are after. It reorders results, and finds none itself."),
    limit: limitInput(10, 200),
    minScore: z.number().min(0).max(1).default(0).describe("Leave out results that score less."),
    candidateLimit: limitInput(40, 1000).describe("How many notes of each search are merged."),
    rerank: z.boolean().optional().describe("False skips the reranker, if one is configured."),
  }),
  output: searchResultSchema.omit({ hits: true }).extend({ results: z.array(resultSchema) }),
  async run(session, { searches, collections, intent, limit, minScore, candidateLimit, rerank }) {
    const { indexes } = session;
    const filter = searchFilter(session, { collections });
    const wanted = Math.max(limit, candidateLimit);
    const rankings = await Promise.all(
      merged(searches).map(async ({ text, mode, weight }) => ({
        weight,
        ranking: await rank(indexes, text, { mode, filter, rerank, limit: Math.min(wanted, Math.max(limit, 20)) }),
      })),
    );
    const leaning = intent?.trim() ? await rank(indexes, intent, { filter, plain: true, rerank: false }) : undefined;
    const total = rankings.reduce((sum, { weight }) => sum + weight, leaning ? INTENT_WEIGHT : 0);
    const notes = new Map<number, { ranked: Ranked; ranking: Ranking; score: number }>();
    for (const { ranking, weight } of rankings) {
      for (const ranked of pageOf(indexes.metadata, ranking, rankings.length > 1 ? wanted : limit)) {
        const found = notes.get(ranked.candidate.note.row) ?? { ranked, ranking, score: 0 };
        notes.set(ranked.candidate.note.row, { ...found, score: found.score + (ranked.score * weight) / total });
      }
    }
    for (const { candidate, score } of leaning ? pageOf(indexes.metadata, leaning, wanted) : []) {
      const found = notes.get(candidate.note.row);
      if (found) found.score += (score * INTENT_WEIGHT) / total;
    }

    const best = [...notes.values()].filter(({ score }) => score >= minScore).sort((a, b) => b.score - a.score);
    const results = best.slice(0, limit).map(({ ranked, ranking, score }) => {
      const { file, title, line, text: snippet } = hitOf(ranked, ranking, filter);
      const context = contextOf(indexes.settings, file);
      return { docid: docidOf(ranked.candidate.note), file, title, score: rounded(score), context, line, snippet };
    });
    const surest = rankings.map(({ ranking }) => ranking).reduce((a, b) => (b.confidence > a.confidence ? b : a));
    return {
      results,
      ...verdictOf(surest),
      degraded: [...new Set(rankings.flatMap(({ ranking }) => ranking.degraded))],
    };
  },
});

/** The same words asked by keyword and by meaning are one hybrid search. */
function merged(searches: readonly z.output<typeof searchSchema>[]): { text: string; mode: Mode; weight: number }[] {
  const byText = new Map<string, { text: string; mode: Mode; weight: number }>();
  for (const [place, { type, query: text }] of searches.entries()) {
    const mode = type === "lex" ? "keyword" : "semantic";
    const known = byText.get(text) ?? { text, mode, weight: 0 };
    byText.set(text, {
      text,
      mode: known.mode === mode ? mode : "hybrid",
      weight: known.weight + (place === 0 ? 2 : 1),
    });
  }
  return [...byText.values()];
}

/** The descriptions of every folder above the note, outermost first. */
function contextOf({ collections }: Settings, file: string): string | null {
  const { name = "", context = {} } = collections.find(({ name }) => name === collectionOf(file)) ?? {};
  const above = Object.entries(context).filter(([prefix]) => file.startsWith(`${name}/${prefix.replace(/^\//, "")}`));
  return (
    above
      .sort(([a], [b]) => a.length - b.length)
      .map(([, description]) => description)
      .join("\n\n") || null
  );
}

const collectionSchema = z.object({
  name: z.string(),
  path: z.string(),
  pattern: z.string(),
  documents: z.int(),
  lastUpdated: z.string().nullable(),
});

export const indexStatus = defineOperation({
  summary: "The collections, and how much of them can be searched by meaning. Pick this to learn their names.",
  access: "read",
  input: z.object({}),
  output: z.object({
    totalDocuments: z.int(),
    needsEmbedding: z.int(),
    hasVectorIndex: z.boolean(),
    collections: z.array(collectionSchema),
  }),
  run({ indexes: { metadata, semantic, settings }, caller }) {
    const within = (collections?: string[]): Filter => visibleTo(caller, { collections, includeSuperseded: true });
    const counts = metadata.countBy("collection", within());
    const latest = (name: string): NoteRecord | undefined =>
      metadata.list(within([name]), { limit: 1, order: "saved" })[0];
    const totalDocuments = metadata.count(within());
    const waiting = semantic.store.waiting().filter((row) => seesAll(caller) || metadata.passes(row, within()));
    return {
      totalDocuments,
      needsEmbedding: waiting.length,
      hasVectorIndex: !semantic.store.isEmpty && waiting.length < totalDocuments,
      collections: settings.collections
        .filter(({ name }) => seesAll(caller) || counts.has(name))
        .map(({ name, path, pattern }) => ({
          name,
          path,
          pattern,
          documents: counts.get(name) ?? 0,
          lastUpdated: latest(name)?.modifiedAt ?? null,
        })),
    };
  },
});
