import { z } from "zod";
import type { Settings } from "../notes/settings/load.js";
import { sliceWhole } from "../notes/text.js";
import { within } from "./deadline.js";
import type { Embedding } from "./embedding.js";
import { Endpoint, Refusal } from "./endpoint.js";
import { unavailable } from "./errors.js";
import { RightOfWay } from "./right-of-way.js";
import { unitVector } from "./vector.js";

const BATCH_SIZE = 16;
const MOST_CHARS = 8000;
/** Any model takes a text this short, so its length is not why it was refused. */
const SHORT_CHARS = 100;
const TOO_LONG = /too (large|long)|context (length|size|window)|maximum.*tokens|exceeds/i;

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1).max(16_384) })),
});

/** Embeds through an OpenAI-compatible server, which is asked once now to see that it works. */
export async function remoteEmbedding(url: string, settings: Settings): Promise<Embedding> {
  const { model, apiKeyEnv, timeoutSeconds, queryTimeoutSeconds } = settings.embedding;
  const endpoint = new Endpoint({ section: "embedding", url, apiKeyEnv }, "/embeddings", settings.env);
  const { who } = endpoint;
  const slow = { who, seconds: timeoutSeconds, setting: "embedding.timeoutSeconds" };
  const quick = { who, seconds: queryTimeoutSeconds, setting: "embedding.queryTimeoutSeconds" };
  const way = new RightOfWay();
  let dimensions: number | undefined;

  async function request(texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]> {
    // Servers refuse an empty text, and half of a surrogate pair.
    const input = texts.map(
      (text) =>
        sliceWhole(text, MOST_CHARS)
          .replace(/\p{Cs}/gu, "\uFFFD")
          .trim() || ".",
    );
    const { data } = await endpoint.post({ model, input, encoding_format: "float" }, replySchema, signal);
    const byIndex = new Map(data.map((item, position) => [item.index ?? position, item.embedding]));
    return texts.map((_, index) => {
      const numbers = byIndex.get(index);
      if (!numbers?.some(Boolean) || data.length !== texts.length) {
        throw unavailable(`${who} did not return one vector for each text. Check that it runs an embedding model.`);
      }
      dimensions ??= numbers.length;
      if (numbers.length === dimensions) return unitVector(numbers);
      throw unavailable(`${who} went from ${dimensions} numbers to ${numbers.length}. Name its new model in settings.`);
    });
  }

  /** The server's tokenizer is unknown here, so a text that it finds too long is cut until it fits. */
  async function fitting(text: string, signal: AbortSignal): Promise<Float32Array> {
    try {
      const [vector = new Float32Array()] = await request([text], signal);
      return vector;
    } catch (error) {
      if (!isTooLong(error) || text.length <= SHORT_CHARS) throw error;
      return fitting(sliceWhole(text, Math.floor(Math.min(text.length, MOST_CHARS) * 0.6)), signal);
    }
  }

  async function embedBatch(texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      return await request(texts, signal);
    } catch (error) {
      if (!isTooLong(error)) throw error;
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await fitting(text, signal));
      return vectors;
    }
  }

  await within(slow, (signal) => request(["ready"], signal));
  return {
    embedQuery: (text) => way.take(() => within(quick, (signal) => fitting(text, signal))),
    async embedPassages(texts, signal) {
      const vectors: Float32Array[] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        const batch = texts.slice(start, start + BATCH_SIZE);
        vectors.push(...(await way.giveWay(() => within({ ...slow, signal }, (stop) => embedBatch(batch, stop)))));
      }
      return vectors;
    },
    close: async () => {},
  };
}

function isTooLong(error: unknown): boolean {
  return error instanceof Refusal && error.status !== 429 && (error.status === 413 || TOO_LONG.test(error.said));
}
