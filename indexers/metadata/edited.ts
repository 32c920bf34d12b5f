import type { MetadataIndex } from "./metadata-index.js";
import type { NoteRecord } from "./record.js";

/** Whether every version of the note is the promote job's own, each made from the one before. */
export function isUnedited(metadata: MetadataIndex, note: NoteRecord): boolean {
  let version: string | null = null;
  for (const { actor, before, after } of metadata.events({ note: note.key, event: "write" })) {
    if (actor !== "promote" || before !== version) return false;
    version = after ?? null;
  }
  return version === note.sha;
}
