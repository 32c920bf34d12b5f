import { availableParallelism } from "node:os";
import { basename } from "node:path";
import type { GbnfJsonSchema, LlamaContextSequence } from "node-llama-cpp";
import type { Settings } from "../../notes/settings/load.js";
import { unavailable } from "../errors.js";
import { importLlama, startModel } from "../llama.js";
import { type Backend, CONTEXT_TOKENS } from "./backend.js";
import { WriterError } from "./failure.js";

/** Room for what the chat template puts around the messages. */
const TEMPLATE_TOKENS = 64;
/** Work can be stopped only between batches. */
const BATCH_TOKENS = 128;
const GRAMMAR_FORMATS = new Set<unknown>(["date", "time", "date-time"]);

/** A chat GGUF, held to the reply's schema by a grammar. */
export function localBackend(path: string, { writer, paths }: Settings): Promise<Backend> {
  const who = `The writer model ${basename(path)}`;
  return startModel(paths, path, writer.gpu, async (model) => {
    if (model.fileInfo.metadata.general.architecture.includes("bert")) {
      throw unavailable(`${who} is an encoder, which cannot write. Name a chat model in writer.model.`);
    }
    const { LlamaChatSession } = await importLlama(paths);
    const contextSize = Math.min(writer.contextTokens ?? CONTEXT_TOKENS.small, model.trainContextSize);
    // A core is left for searches.
    const threads = Math.max(1, Math.min(availableParallelism() - 1, model.llama.cpuMathCores));
    const newSequence = async (): Promise<LlamaContextSequence> =>
      (await model.createContext({ contextSize, threads, batchSize: BATCH_TOKENS })).getSequence();
    let contextSequence = await newSequence();
    return {
      who,
      contextTokens: contextSize - TEMPLATE_TOKENS,
      async complete({ system, input, jsonSchema, maxTokens }, signal) {
        const tokensIn = model.tokenize(system + input).length;
        const spare = contextSize - TEMPLATE_TOKENS - tokensIn - maxTokens;
        // Left to itself, the session would drop the start of the evidence.
        if (spare < 0) {
          const message = `${who} has no room for a prompt of ${tokensIn} tokens. Raise writer.contextTokens.`;
          throw new WriterError("too-long", message);
        }
        const thoughtTokens = Math.min(writer.thinkingTokens, spare);
        const grammar = await model.llama.createGrammarForJsonSchema<GbnfJsonSchema>(forGrammar(jsonSchema));
        if (contextSequence.disposed) contextSequence = await newSequence();
        const { context } = contextSequence;
        // The session does not heed its signal while it reads the prompt, which can take minutes.
        const stop = (): void => void context.dispose();
        signal.addEventListener("abort", stop);
        const session = new LlamaChatSession({ contextSequence, systemPrompt: system, autoDisposeSequence: false });
        try {
          const text = await session.prompt(input, {
            grammar,
            maxTokens: maxTokens + thoughtTokens,
            budgets: { thoughtTokens },
            signal,
            temperature: 0,
          });
          return { text, tokensIn, tokensOut: model.tokenize(text).length };
        } finally {
          signal.removeEventListener("abort", stop);
          session.dispose();
        }
      },
      close: () => model.dispose(),
    };
  });
}

/** node-llama-cpp knows `oneOf` but not `anyOf`, and allows only an empty string for a format that it does not know. */
function forGrammar(jsonSchema: object): GbnfJsonSchema {
  return JSON.parse(JSON.stringify(jsonSchema), (key, value) => {
    if (key === "format" && typeof value === "string" && !GRAMMAR_FORMATS.has(value)) return undefined;
    return Array.isArray(value?.anyOf) ? { oneOf: value.anyOf } : value;
  });
}
