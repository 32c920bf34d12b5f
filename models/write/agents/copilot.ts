import { z } from "zod";
import { linesAs, modelFlag, type WriterAgent } from "./writer-agent.js";

const ISOLATED = [
  // An empty list would mean all of them.
  "--available-tools=none",
  "--disable-builtin-mcps",
  "--no-custom-instructions",
  "--no-ask-user",
  "--no-remote-export",
  "--no-auto-update",
];

const eventSchema = z.object({
  type: z.enum(["assistant.message", "session.error"]),
  data: z.object({ content: z.string().default(""), message: z.string().default("") }),
});

export const copilot: WriterAgent = {
  title: "Copilot CLI",
  program: "copilot",
  defaultModel: "its usual model, each question a request",
  prepare: async (_run, { writer }) => ({
    invocation: ({ system, input }) => ({
      args: ["--output-format=json", "--stream=off", ...ISOLATED, ...modelFlag(writer.model)],
      stdin: `${system}\n\nInput:\n${input}`,
    }),
    read(stdout) {
      const last = linesAs(eventSchema, stdout).at(-1);
      return last && (last.type === "session.error" ? { refusal: last.data.message } : { text: last.data.content });
    },
  }),
};
