import { z } from "zod";

export const DEFAULT_EMBEDDING_MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2";

export const WRITER_AGENT_NAMES = ["claude-code", "codex", "gemini", "opencode", "copilot", "pi"] as const;

export type WriterAgentName = (typeof WRITER_AGENT_NAMES)[number];

const name = z.string().trim().min(1);
const gpu = z.boolean().default(true).describe("Use a GPU if there is one that works.");
const timeout = (seconds: number): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().max(86_400).default(seconds).describe("How long one request may take.");

const endpointFields = {
  url: z
    .url({ protocol: /^https?$/, error: "give an address such as http://localhost:11434/v1" })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "leave the password out of the address, and set apiKeyEnv")
    .optional()
    .describe("An OpenAI-compatible server, such as `http://localhost:11434/v1`."),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "give the name of an environment variable, not the key")
    .optional()
    .describe("The name of the environment variable that holds the server's API key."),
};

/** Which models run, and where. */
export const modelSettings = {
  embedding: z
    .strictObject({
      model: name
        .optional()
        .describe(
          `\`hf:owner/repo\`, \`hf:owner/repo/file.gguf\` or a GGUF file; with \`url\`, the server's name for it. Default: \`${DEFAULT_EMBEDDING_MODEL}\`.`,
        ),
      queryPrefix: z.string().default("").describe("Put before each query, if the model was trained so."),
      passagePrefix: z.string().default("").describe("Put before each passage."),
      gpu,
      engine: z
        .enum(["llama", "onnx"])
        .default("llama")
        .describe("What embeds passages on a CPU. `onnx` is faster, and needs `stillroom install onnx`."),
      ...endpointFields,
      timeoutSeconds: timeout(60),
      queryTimeoutSeconds: timeout(5).describe("How long a search waits for the server to embed its query."),
    })
    .refine(
      ({ engine, model, url }) => engine === "llama" || !(model || url),
      "the engine onnx runs the default model only, so leave out model and url, or engine",
    )
    .prefault({}),
  reranker: z
    .strictObject({
      model: name.optional().describe("A cross-encoder, named like `embedding.model`. Unset, nothing is reranked."),
      gpu,
    })
    .prefault({}),
  writer: z
    .strictObject({
      agent: z.enum(WRITER_AGENT_NAMES).optional().describe("Your coding agent, run with no tools."),
      model: name
        .optional()
        .describe("A chat GGUF, as a file or `hf:owner/repo/file.gguf`; with `url` or `agent`, its name there."),
      gpu,
      contextTokens: z
        .int()
        .min(256)
        .optional()
        .describe(
          "The most that the model reads and writes at once. Default: 8192 for a GGUF or a server, else 100000.",
        ),
      thinkingTokens: z
        .int()
        .min(0)
        .default(4096)
        .describe("What a reasoning model may spend on thinking before it answers."),
      ...endpointFields,
      command: z
        .array(z.string().min(1), { error: "give the program and its arguments as a list, such as [claude, -p]" })
        .min(1)
        .optional()
        .describe("A program and its arguments, such as `[claude, -p]`. It reads the prompt from stdin."),
      maxTokensPerRun: z.int().min(1).default(50_000).describe("Tokens that one job may spend, read and written."),
      timeoutSeconds: timeout(120),
    })
    .refine((writer) => !(writer.command && (writer.url || writer.model)), "set command, or model and url, not both")
    .refine((writer) => !(writer.agent && (writer.url || writer.command)), "set one of agent, command and url")
    .prefault({}),
};
