import { z } from "zod";
import type { Settings } from "../../notes/settings/load.js";
import { Endpoint, Refusal } from "../endpoint.js";
import { type Backend, CONTEXT_TOKENS } from "./backend.js";
import { NO_ROOM, WriterError } from "./failure.js";

const MOST_REPETITIONS = 1000;

const count = z.int().positive().optional().catch(undefined);
const replySchema = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })).min(1),
  usage: z.object({ prompt_tokens: count, completion_tokens: count }).nullish(),
});

/** An OpenAI-compatible chat server. */
export function remoteBackend(url: string, settings: Settings): Backend {
  const { model, apiKeyEnv, thinkingTokens, contextTokens = CONTEXT_TOKENS.small } = settings.writer;
  const endpoint = new Endpoint({ section: "writer", url, apiKeyEnv }, "/chat/completions", settings.env);
  return {
    who: endpoint.who,
    contextTokens,
    async complete({ system, input, jsonSchema, maxTokens }, signal) {
      const request = {
        model,
        messages: [
          { role: "system", content: system },
          { role: "user", content: input },
        ],
        response_format: { type: "json_schema", json_schema: { name: "reply", schema: withoutHighLimits(jsonSchema) } },
      };
      // Servers count thinking as part of the reply.
      const limit = maxTokens + thinkingTokens;
      const { choices, usage } = await endpoint
        .post({ ...request, max_tokens: limit, temperature: 0 }, replySchema, signal)
        .catch((error: unknown) => {
          // Reasoning models have another name for the limit, and take no temperature.
          if (!(error instanceof Refusal && error.said.includes("max_completion_tokens"))) throw error;
          return endpoint.post({ ...request, max_completion_tokens: limit }, replySchema, signal);
        })
        .catch((cause: unknown) => {
          if (!(cause instanceof Refusal && NO_ROOM.test(cause.said))) throw cause;
          const message = `${endpoint.who} has no room for the question: ${cause.said} Lower writer.contextTokens or writer.thinkingTokens.`;
          throw new WriterError("too-long", message, { cause });
        });
      const text = choices[0]?.message.content ?? "";
      return { text, tokensIn: usage?.prompt_tokens, tokensOut: usage?.completion_tokens };
    },
  };
}

/** llama-server drops the whole grammar if a limit needs too many repetitions. The reply is checked against it anyway. */
function withoutHighLimits(jsonSchema: object): unknown {
  return JSON.parse(JSON.stringify(jsonSchema), (key, value) =>
    (key === "maxLength" || key === "maxItems") && value > MOST_REPETITIONS ? undefined : value,
  );
}
