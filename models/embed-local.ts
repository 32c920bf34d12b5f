import type { LlamaEmbeddingContext, LlamaModel } from "node-llama-cpp";
import { StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { DEFAULT_EMBEDDING_MODEL } from "../notes/settings/models.js";
import type { Embedding } from "./embedding.js";
import { reasonOf, unavailable } from "./errors.js";
import { modelFile, type OpenOptions } from "./fetch/model-file.js";
import { contextSizeOf, firstTokens, isOnGpu, spreadOverCores, startModel } from "./llama.js";
import { onnxEncoders } from "./onnx.js";
import { Pool } from "./pool.js";
import { cores } from "./right-of-way.js";
import { unitVector } from "./vector.js";

/** The marks at both ends, and the one place that node-llama-cpp keeps free. */
const RESERVED_TOKENS = 3;
const RANK_POOLING: number = 4;

export async function openLocalEmbedding(settings: Settings, options: OpenOptions): Promise<Embedding> {
  const { model = DEFAULT_EMBEDDING_MODEL, gpu } = settings.embedding;
  const path = await modelFile(settings, model, options);
  return startModel(settings.paths, path, gpu, (loaded) => localEmbedding(loaded, settings));
}

/** Embeds with a loaded model: one context kept for queries, and a pool for passages. */
async function localEmbedding(model: LlamaModel, settings: Settings): Promise<Embedding> {
  if (model.fileInfo.architectureMetadata.pooling_type === RANK_POOLING) {
    throw unavailable(`${model.filename} ranks and does not embed. Name it in reranker.model, not embedding.model.`);
  }
  const contextSize = contextSizeOf(model);
  const makeContext = (threads: number): Promise<LlamaEmbeddingContext> =>
    model.createEmbeddingContext({ contextSize, batchSize: contextSize, threads });
  // One thread: two are a third quicker on an idle machine, and spin for ten times as long on a busy one.
  const queries = new Pool(1, () => makeContext(1));
  const passages = spreadOverCores(model, settings.env, makeContext);
  const onnx = settings.embedding.engine === "onnx" && !isOnGpu(model) ? onnxEncoders(settings) : undefined;

  async function embed(context: LlamaEmbeddingContext, text: string): Promise<Float32Array> {
    const tokens = firstTokens(model, text, contextSize - RESERVED_TOKENS);
    const { bos, shouldPrependBosToken } = model.tokens;
    // node-llama-cpp leaves this mark out for Unigram tokenizers.
    if (bos !== null && shouldPrependBosToken) tokens.unshift(bos);
    const { vector } = await context.getEmbeddingFor(tokens.length > 0 ? tokens : ".");
    return unitVector(vector);
  }

  function embedPassage(text: string, signal?: AbortSignal): Promise<Float32Array> {
    const inBackground = (step: () => Promise<Float32Array>): Promise<Float32Array> => {
      signal?.throwIfAborted();
      return cores.giveWay(step);
    };
    if (!onnx) return passages.use((context) => inBackground(() => embed(context, text)));
    // It is the same model, so it takes the same tokens, between the marks that llama.cpp would add.
    const tokens = [model.tokens.bos, ...firstTokens(model, text, contextSize - RESERVED_TOKENS), model.tokens.sep];
    return onnx.use((encoder) => inBackground(() => encoder.encode(tokens.map(Number)).then(unitVector)));
  }

  function fail(error: unknown): never {
    if (error instanceof StillroomError) throw error;
    throw unavailable(`${model.filename} stopped working: ${reasonOf(error)}. Restart Stillroom.`, error);
  }

  // A GPU that is short of memory must fail now, while the CPU can still take over.
  for (const pool of isOnGpu(model) ? [queries, passages] : [queries]) await pool.use((each) => embed(each, "ready"));
  return {
    embedQuery: (text) => cores.take(() => queries.use((context) => embed(context, text))).catch(fail),
    embedPassages(texts, signal) {
      return Promise.all(texts.map((text) => embedPassage(text, signal))).catch((error: unknown) => {
        signal?.throwIfAborted();
        return fail(error);
      });
    },
    close: async () => void (await Promise.all([model.dispose(), onnx?.disposeFree()])),
  };
}
