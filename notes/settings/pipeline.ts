import { z } from "zod";
import { AGENT_NAMES } from "../agents.js";
import { textList } from "./core.js";

function isPattern(source: string): boolean {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}

/** Which transcripts are digested, and what is masked. */
export const pipelineSettings = {
  digest: z
    .strictObject({
      exclude: textList.default([]).describe("Projects never to digest: names, folders, or globs of either."),
      agents: z
        .partialRecord(z.enum(AGENT_NAMES), z.boolean())
        .optional()
        .describe(
          "Whether to read an agent's sessions, as in `gemini: false`. Unset, one that an upgrade added is read once connected.",
        ),
      keepDays: z.int().min(1).optional().describe("Days from a session's end until its digest expires. Unset: never."),
      folder: z
        .string()
        .min(1)
        .optional()
        .describe("Where other agents leave plain JSONL. Default: `~/.local/share/stillroom/transcripts`."),
    })
    .prefault({}),
  redact: z
    .strictObject({
      patterns: textList
        .pipe(z.array(z.string().refine(isPattern, "write a regular expression that matches at least one character")))
        .default([])
        .describe("Regular expressions for further secrets."),
      allow: textList.default([]).describe("Exact values that look like secrets and are not."),
    })
    .prefault({}),
};
