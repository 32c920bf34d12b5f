import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import type { JournalEvent } from "../notes/events.js";
import { makeQueue } from "../notes/queue.js";
import { recordUses } from "../store/transaction.js";
import { addressInput, memoryOf, memorySchema, noteAt } from "./memory.js";
import { defineOperation, type Session } from "./operation.js";
import { recordAs } from "./writing.js";

export const feedback = defineOperation({
  summary: "Say whether a memory helped. That moves its rank within bounds; `up` and `used` also renew it.",
  access: "write",
  input: addressInput.extend({
    value: z.enum(["up", "down", "used"]).describe("`up`: it helped. `down`: it misled. `used`: it was acted on."),
  }),
  output: memorySchema,
  async run(outer, { value, ...address }) {
    const session = narrowedToWrite(outer, address);
    const note = await noteAt(session, address);
    const what: JournalEvent = value === "used" ? { event: "use" } : { event: "feedback", value };
    await recordAs(session, [{ ...what, note: note.key, scope: note.scope }]);
    return memoryOf(session, session.indexes.metadata.byKey(note.key) ?? note);
  },
});

const queued = makeQueue();

/** Journals that the notes were of use, after the reply has gone. A use that cannot be written is not worth an error. */
export function recordUse({ indexes, caller }: Session, notes: readonly NoteRecord[]): void {
  if (notes.length === 0) return;
  queued(() => recordUses(indexes, caller.name, notes)).catch(() => undefined);
}

/** Resolves when every use so far has been journalled. */
export function usesRecorded(): Promise<void> {
  return queued(async () => undefined);
}
