import { z } from "zod";
import { linesAs, modelFlag, SYSTEM_PROMPT, type WriterAgent } from "./writer-agent.js";

const AGENT = "stillroom-writer";

/** A tool that is denied is not offered to the model. */
const SETTINGS = {
  agent: { [AGENT]: { mode: "primary", prompt: SYSTEM_PROMPT, permission: { "*": "deny" } } },
  share: "disabled",
  snapshot: false,
};

const VARIABLES = {
  OPENCODE_CONFIG_CONTENT: JSON.stringify(SETTINGS),
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  OPENCODE_DISABLE_CLAUDE_CODE: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
};

const eventSchema = z.object({
  type: z.string(),
  error: z.object({ name: z.string(), data: z.object({ message: z.string().optional() }).optional() }).optional(),
  part: z
    .object({
      text: z.string().optional(),
      cost: z.number().optional(),
      tokens: z
        .object({
          input: z.int(),
          output: z.int(),
          reasoning: z.int(),
          cache: z.object({ read: z.int(), write: z.int() }),
        })
        .optional(),
    })
    .optional(),
});

export const opencode: WriterAgent = {
  title: "OpenCode",
  program: "opencode",
  defaultModel: "its usual model",
  prepare: async (_run, { writer }) => ({
    invocation: ({ system, input }) => ({
      // With a title it makes no second request for one.
      args: ["run", "--pure", "--format=json", `--agent=${AGENT}`, "--title=Stillroom", ...modelFlag(writer.model)],
      stdin: `${system}\n\nInput:\n${input}`,
      env: VARIABLES,
    }),
    read(stdout) {
      const events = linesAs(eventSchema, stdout);
      const error = events.findLast((event) => event.error)?.error;
      if (error) return { refusal: error.data?.message ?? error.name };
      const last = (wanted: string): z.output<typeof eventSchema>["part"] =>
        events.findLast(({ type }) => type === wanted)?.part;
      const [text, { tokens, cost } = {}] = [last("text")?.text, last("step_finish")];
      if (text === undefined || !tokens) return text === undefined ? undefined : { text };
      const tokensIn = tokens.input + tokens.cache.read + tokens.cache.write;
      return { text, tokensIn, tokensOut: tokens.output + tokens.reasoning, costUsd: cost || undefined };
    },
  }),
};
