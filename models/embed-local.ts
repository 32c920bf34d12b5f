import type { LlamaEmbeddingContext, LlamaModel } from "node-llama-cpp";
import type { Environment } from "../notes/paths.js";
import type { Embedding } from "./embedder.js";
import { contextSizeOf, firstTokens, isOnGpu, spreadOverCores } from "./llama.js";
import { Pool } from "./pool.js";
import { RightOfWay } from "./right-of-way.js";
import { unitVector } from "./vector.js";

/** The marks at both ends, and the one place that node-llama-cpp keeps free. */
const RESERVED_TOKENS = 3;

/** Embeds with a loaded model: one context kept for queries, and a pool for passages. */
export async function localEmbedding(model: LlamaModel, env: Environment): Promise<Embedding> {
  const contextSize = contextSizeOf(model);
  const makeContext = (threads: number): Promise<LlamaEmbeddingContext> =>
    model.createEmbeddingContext({ contextSize, batchSize: contextSize, threads });
  const queries = new Pool(1, () => makeContext(1));
  const passages = spreadOverCores(model, env, makeContext);
  const way = new RightOfWay();

  async function embed(context: LlamaEmbeddingContext, text: string): Promise<Float32Array> {
    const tokens = firstTokens(model, text, contextSize - RESERVED_TOKENS);
    const { bos, shouldPrependBosToken } = model.tokens;
    // node-llama-cpp leaves this mark out for Unigram tokenizers.
    if (bos !== null && shouldPrependBosToken) tokens.unshift(bos);
    const { vector } = await context.getEmbeddingFor(tokens.length > 0 ? tokens : ".");
    return unitVector(vector);
  }

  const embedding: Embedding = {
    embedQuery: (text) => way.take(() => queries.use((context) => embed(context, text))),
    embedPassages: (texts, signal) =>
      Promise.all(
        texts.map((text) =>
          passages.use(async (context) => {
            signal?.throwIfAborted();
            await way.giveWay();
            return embed(context, text);
          }),
        ),
      ),
    close: () => model.dispose(),
  };
  // A GPU that is short of memory must fail now, while the CPU can still take over.
  await queries.use((context) => embed(context, "ready"));
  if (isOnGpu(model)) await embedding.embedPassages(["ready"]);
  return embedding;
}
