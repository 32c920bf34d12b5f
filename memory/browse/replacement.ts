import { z } from "zod";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isVisible } from "../memory.js";
import type { Session } from "../operation.js";
import { labelOf, labelSchema } from "./shown.js";

export const replacementSchema = z.object({
  replaces: z.array(labelSchema).describe("The notes that it supersedes."),
  successor: labelSchema.optional().describe("The note that supersedes it."),
  outdatedBy: labelSchema.optional().describe("A newer note that gives another value."),
});

/** What a note took the place of, and what took its place. A forgotten or hidden note is not named. */
export function replacementOf(session: Session, key: string): z.output<typeof replacementSchema> {
  const { metadata } = session.indexes;
  const note = metadata.byKey(key);
  if (!note) return { replaces: [] };
  const labels = (others: (NoteRecord | undefined)[]): z.output<typeof labelSchema>[] =>
    others.flatMap((other) => (other && !other.standing.forgotten && isVisible(session, other) ? labelOf(other) : []));
  return {
    replaces: labels(metadata.targets(note.row, "supersedes").filter(({ retired }) => retired)),
    successor: labels([metadata.byRow(note.supersededBy ?? 0)])[0],
    outdatedBy: labels([metadata.byKey(note.standing.outdatedBy ?? "")])[0],
  };
}
