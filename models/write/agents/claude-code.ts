import { z } from "zod";
import { parseJson } from "../../../notes/json.js";
import type { WriterAgent } from "./writer-agent.js";

/** An alias, which Claude Code resolves to the newest of its cheapest models. */
const CHEAP_MODEL = "haiku";

const ISOLATED = [
  // No CLAUDE.md, hooks, plugins or MCP servers. Unlike --bare, it keeps the person's sign-in.
  "--safe-mode",
  "--tools=",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
];

const VARIABLES = {
  // An `@path` in a prompt would attach that file, and a transcript is not to be trusted.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
};

/** Its own ten retries would outlast the deadline, and an outage would then pass for a slow reply. */
const RETRIES = "2";

const tokens = z.int().min(0).catch(0);
const resultSchema = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z.string().default(""),
  total_cost_usd: z.number().optional(),
  usage: z.object({
    input_tokens: tokens,
    cache_creation_input_tokens: tokens,
    cache_read_input_tokens: tokens,
    output_tokens: tokens,
  }),
});

export const claudeCode: WriterAgent = {
  title: "Claude Code",
  program: "claude",
  defaultModel: "a cheap model",
  prepare: async (_run, { writer, env }) => ({
    invocation: ({ system, input }) => ({
      args: [
        "--print",
        "--output-format=json",
        ...ISOLATED,
        `--model=${writer.model ?? CHEAP_MODEL}`,
        `--system-prompt=${system}`,
      ],
      // A prompt that starts with a slash would be read as a command.
      stdin: `Input:\n${input}`,
      env: { ...VARIABLES, CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES },
    }),
    read(stdout) {
      // With `verbose` in its settings it prints every message, and the result last.
      const ending = resultSchema.safeParse([parseJson(stdout)].flat().at(-1)).data;
      if (!ending) return undefined;
      const { is_error, result, usage, total_cost_usd } = ending;
      if (is_error) return { refusal: result };
      const tokensIn = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
      return { text: result, tokensIn, tokensOut: usage.output_tokens, costUsd: total_cost_usd };
    },
  }),
};
