import { z } from "zod";
import { narrowed, seesAll, tokenOf, visibleTo } from "../../access/caller.js";
import type { Filter } from "../../indexers/filter.js";
import { type Provenance, why as trace } from "../../promoters/why.js";
import { scopeInput } from "../inputs.js";
import { EVERY_NOTE, idInput } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";

export const stepSchema = z.object({
  depth: z.int().describe("0 for the note itself, 1 for what it came from, and so on."),
  note: z.string(),
  path: z.string(),
  title: z.string(),
  tier: z.string().optional(),
  written: z.object({ actor: z.string(), time: z.string(), run: z.string().optional() }).optional(),
  score: z.number().optional(),
  reasons: z.array(z.string()).describe("Why it was promoted."),
  remarks: z.array(z.string()),
  citations: z
    .array(
      z.object({
        line: z.int(),
        text: z.string(),
        fingerprint: z.string(),
        transcript: z.string().optional(),
        turn: z.union([z.number(), z.string()]).optional(),
        isTranscriptKept: z.boolean().optional(),
      }),
    )
    .describe("Its lines that the note above it rests on."),
  transcript: z.string().optional(),
  missing: z.array(z.string()).describe("Sources that it names and that are not to be found."),
});

export type Step = z.output<typeof stepSchema>;

export const why = defineOperation({
  summary: "Where a note came from, down to the transcript turn. A forgotten note is traced too.",
  access: "read",
  input: z.object({ id: idInput.describe("Its id, path, `collection/path` or name."), ...scopeInput.shape }),
  output: z.object({ steps: z.array(stepSchema).describe("The note, and each source followed by its own.") }),
  async run(outer, input) {
    return { steps: await provenanceOf(narrowed(outer, input), input.id, EVERY_NOTE) };
  },
});

/** Any note that is not `among` these, or that the caller may not see, is treated as absent. */
export async function provenanceOf(session: Session, reference: string, among: Filter): Promise<Step[]> {
  return stepsOf(session, await trace(session.indexes, reference, visibleTo(session.caller, among)), 0);
}

/** Only the owner learns whether a transcript's file exists, since a note may name any path as its transcript. */
function stepsOf(session: Session, { sources, citations, ...step }: Provenance, depth: number): Step[] {
  const isOwner = seesAll(tokenOf(session.caller));
  const cited = citations.map((one) => ({ ...one, isTranscriptKept: isOwner ? one.isTranscriptKept : undefined }));
  return [{ ...step, depth, citations: cited }, ...sources.flatMap((source) => stepsOf(session, source, depth + 1))];
}
