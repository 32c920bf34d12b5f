import { z } from "zod";
import { linesAs, modelFlag, type WriterAgent } from "./writer-agent.js";

const ISOLATED = [
  "--no-session",
  "--no-tools",
  "--no-extensions",
  "--no-mcp",
  "--no-skills",
  "--no-prompt-templates",
  "--no-context-files",
];

const replySchema = z.object({
  type: z.literal("message_end"),
  message: z.object({
    role: z.literal("assistant"),
    content: z.array(z.object({ text: z.string().default("") })),
    errorMessage: z.string().optional(),
    usage: z.object({
      input: z.int(),
      cacheRead: z.int(),
      cacheWrite: z.int(),
      output: z.int(),
      cost: z.object({ total: z.number() }),
    }),
  }),
});

export const pi: WriterAgent = {
  title: "pi",
  program: "pi",
  defaultModel: "its usual model",
  prepare: async (_run, { writer }) => ({
    invocation: ({ system, input }) => ({
      args: ["--print", "--mode", "json", ...ISOLATED, ...modelFlag(writer.model), "--system-prompt", system],
      stdin: `Input:\n${input}`,
    }),
    read(stdout) {
      const reply = linesAs(replySchema, stdout).at(-1)?.message;
      if (!reply) return undefined;
      if (reply.errorMessage) return { refusal: reply.errorMessage };
      const { input, cacheRead, cacheWrite, output, cost } = reply.usage;
      const text = reply.content.map((block) => block.text).join("");
      return { text, tokensIn: input + cacheRead + cacheWrite, tokensOut: output, costUsd: cost.total || undefined };
    },
  }),
};
