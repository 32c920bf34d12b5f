import { join } from "node:path";
import { z } from "zod";
import { writeDurably } from "../../../notes/write.js";
import { writerFolder } from "../program.js";
import { linesAs, SYSTEM_PROMPT, type WriterAgent } from "./writer-agent.js";

/** An alias, which Gemini CLI resolves. */
const CHEAP_MODEL = "flash";

/** The settings of the folder that it runs in. They outrank the person's own, and not an administrator's. */
const SETTINGS = {
  tools: { core: [] },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false },
  general: { maxAttempts: 2 },
};

/** An `@path` in a prompt would attach that file. A backslash before the sign stops it. */
const withoutMentions = (text: string): string => text.replaceAll("@", "\\@");

const eventSchema = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  stats: z.object({ input_tokens: z.int(), output_tokens: z.int() }).optional(),
});

export const gemini: WriterAgent = {
  title: "Gemini CLI",
  program: "gemini",
  defaultModel: "a cheap model",
  async prepare(_run, { paths, writer }) {
    const own = join(writerFolder(paths), ".gemini");
    await writeDurably(join(own, "settings.json"), JSON.stringify(SETTINGS));
    await writeDurably(join(own, "system.md"), SYSTEM_PROMPT);
    const isolated = ["--extensions=none", "--allowed-mcp-server-names=none"];
    return {
      invocation: ({ system, input }) => ({
        args: ["--output-format=stream-json", ...isolated, `--model=${writer.model ?? CHEAP_MODEL}`],
        stdin: withoutMentions(`${system}\n\nInput:\n${input}`),
        // It reads the settings of a folder only if it trusts it.
        env: { GEMINI_SYSTEM_MD: join(own, "system.md"), GEMINI_CLI_TRUST_WORKSPACE: "true" },
      }),
      read(stdout) {
        const events = linesAs(eventSchema, stdout);
        const { error, stats } = events.findLast(({ type }) => type === "result") ?? {};
        if (error) return { refusal: error.message };
        const text = events.map(({ role, content }) => (role === "assistant" ? content : "")).join("");
        return (
          stats && { text: text.replace(/\\+@/g, "@"), tokensIn: stats.input_tokens, tokensOut: stats.output_tokens }
        );
      },
    };
  },
};
