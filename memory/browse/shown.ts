import { z } from "zod";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { shorten } from "../../notes/text.js";
import { limitInput } from "../inputs.js";
import { MAX_TEXT_CHARS, type Memory, memoriesOf } from "../memory.js";
import type { Session } from "../operation.js";

export const textCharsInput = limitInput(2000, MAX_TEXT_CHARS).describe("Each memory's text is cut to this length.");

/** Enough of a note to list it and to ask for it. */
export const labelSchema = z.object({
  id: z.string(),
  path: z.string(),
  title: z.string(),
  tier: z.string().optional(),
  kind: z.string().optional(),
  createdAt: z.string(),
});

export function labelOf({ key, path, title, tier, kind, time }: NoteRecord): z.output<typeof labelSchema> {
  return { id: key, path, title, tier, kind, createdAt: time };
}

export async function shown(session: Session, notes: readonly NoteRecord[], textChars: number): Promise<Memory[]> {
  return (await memoriesOf(session, notes)).map((memory) => ({ ...memory, text: shorten(memory.text, textChars) }));
}
