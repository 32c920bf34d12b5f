import type { LlamaModel, LlamaRankingContext, Token } from "node-llama-cpp";
import { z } from "zod";
import type { Environment } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { unavailable } from "./errors.js";
import { modelFile, type OpenOptions } from "./fetch/model-file.js";
import { contextSizeOf, firstTokens, spreadOverCores, startModel } from "./llama.js";

export interface Reranker {
  /** How well each passage answers the query, from 0 to 1, in order. Long text is cut. */
  score(query: string, passages: readonly string[]): Promise<number[]>;
  close(): Promise<void>;
}

const MOST_QUERY_TOKENS = 96;

/** Conversion writes this for a cross-encoder whose vocabulary has a second copy, for the passage's segment. */
const segmentedSchema = z.object({ stillroom: z.object({ passage_token_offset: z.int() }) });

/** Undefined unless `reranker.model` is set. Throws `model_unavailable`, with the fix, when it cannot be loaded. */
export async function openReranker(settings: Settings, options: OpenOptions = {}): Promise<Reranker | undefined> {
  const { model: name, gpu } = settings.reranker;
  if (!name) return undefined;
  return startModel(settings.paths, await modelFile(settings, name, options), gpu, async (model) => {
    if (!model.fileInsights.supportsRanking) {
      throw unavailable(`${name} cannot rank. Name a cross-encoder in reranker.model.`);
    }
    const reranker = rankWith(model, settings.env);
    await reranker.score("ready", ["ready"]);
    return reranker;
  });
}

function rankWith(model: LlamaModel, env: Environment): Reranker {
  const contextSize = contextSizeOf(model);
  const pool = spreadOverCores(model, env, (threads) =>
    model.createRankingContext({ contextSize, batchSize: contextSize, threads }),
  );
  const offset = segmentedSchema.safeParse(model.fileInfo.metadata).data?.stillroom.passage_token_offset;
  const { sep } = model.tokens;

  function rank(context: LlamaRankingContext, query: Token[], passage: string): Promise<number> {
    // Two places are kept: node-llama-cpp wants one free, and the other is for the closing mark.
    const tokens = firstTokens(model, passage, contextSize - context.calculateInputLength(query, ".") - 2);
    if (offset === undefined || sep === null) return context.rank(query, tokens);
    const inSecondSegment = [...tokens, sep].map((token) => (token + offset) as Token);
    return context.rank(query, inSecondSegment);
  }

  return {
    score(query, passages) {
      const asked = firstTokens(model, query, MOST_QUERY_TOKENS);
      return Promise.all(passages.map((passage) => pool.use((context) => rank(context, asked, passage))));
    },
    close: () => model.dispose(),
  };
}
