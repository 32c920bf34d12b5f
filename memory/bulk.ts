import type { Filter } from "../indexers/filter.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { forgetNotes } from "./forget.js";
import { changeableNotesIn } from "./lookup.js";
import { noteAt } from "./memory.js";
import type { Session } from "./operation.js";
import { type Revision, revise } from "./revise.js";
import { transactAs } from "./writing.js";

// Changes to many notes at once, for the dialects. Each takes the write lock itself.

/** Forgets every note that passes the filter and that the caller may change, and returns those. */
export function forgetAll(session: Session, filter: Filter): Promise<NoteRecord[]> {
  return transactAs(session, async (tx) => {
    const notes = changeableNotesIn(session, filter);
    await forgetNotes(tx, session, notes);
    return notes;
  });
}

/** Frontmatter that holds no text of the user's, and so needs no redaction. A key set to undefined is removed. */
export interface Amendment {
  id: string;
  fields: { importance?: number; expires?: string; supersedes?: string[] };
}

/** Unlike `update`, it does not count as a correction of the memory. */
export function amend(session: Session, amendments: readonly Amendment[]): Promise<void> {
  return transactAs(session, async (tx) => {
    const revisions: Revision[] = [];
    for (const { id, fields } of amendments) {
      revisions.push({ note: await noteAt(session, { id }), fields, entry: { event: "amend" } });
    }
    await revise(tx, session, revisions);
  });
}
