import { z } from "zod";
import type { Tier } from "../../notes/collections.js";
import type { Paths } from "../../notes/paths.js";
import { timeInput } from "../inputs.js";

export const FOLDERS = ["session", "working", "distilled"] as const satisfies Tier[];

/** A day alone stands for its start. */
const instantInput = timeInput.transform((time) => new Date(time.includes("T") ? time : `${time}T00:00`).toISOString());

/** One line of an export: a note's file, and what the journal said of it. */
export const noteLineSchema = z.object({
  type: z.literal("note"),
  folder: z.enum(FOLDERS).describe("The tier whose folder holds it."),
  path: z.string().max(1024).describe("Below that folder."),
  text: z.string().describe("The whole file, frontmatter included."),
  modified: instantInput.optional(),
  standing: z
    .object({ up: z.int().min(0), down: z.int().min(0), uses: z.int().min(0), lastUsed: instantInput.optional() })
    .optional(),
});

export type NoteLine = z.output<typeof noteLineSchema>;

export function folderPath(paths: Paths, folder: Tier): string {
  return { session: paths.digests, working: paths.notes, distilled: paths.distilled }[folder];
}
