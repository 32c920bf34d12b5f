import { z } from "zod";
import { narrowedToWrite } from "../../access/caller.js";
import { StillroomError } from "../../notes/errors.js";
import { entriesFor } from "../audit/entries.js";
import { revive } from "../forget.js";
import { keyInput, scopeInput } from "../inputs.js";
import { EVERY_NOTE, memoryOf, memorySchema, noteAt, refuseIfShared } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { revise } from "../update.js";
import { inTurn, record } from "../writing.js";

export const untidy = defineOperation({
  summary: "Put a memory that `tidy` retired back into recall, and take its words out of the one that it joined.",
  access: "write",
  input: z.object({ id: keyInput.describe("A `tidy` entry of the audit trail."), ...scopeInput.shape }),
  output: memorySchema,
  async run(outer, { id, ...scope }) {
    const session = narrowedToWrite(outer, scope);
    const { indexes } = session;
    await indexes.refresh([]);
    const [entry] = entriesFor(session, { id, event: "tidy" });
    if (!entry?.note) throw new StillroomError("not_found", "The audit trail has no such entry.", { field: "id" });
    const note = await noteAt(session, { id: entry.note }, EVERY_NOTE);
    refuseIfShared(session, note);
    // Reverted twice, it must not bring back what has been forgotten since.
    if (!indexes.metadata.events({ note: note.key, event: "tidy" }).some(({ undone }) => undone === id)) {
      const { outcome, into, joins, worth } = entry;
      if (outcome === "applied") {
        await (typeof into === "string"
          ? part(session, note.key, into, joins === true)
          : revive.run(session, { id: note.key }));
      }
      await record(session, [
        { event: "tidy", note: note.key, scope: note.scope, outcome: "reverted", undone: id, worth },
      ]);
    }
    return memoryOf(session, indexes.metadata.byKey(note.key) ?? note);
  },
});

/** Whatever else has happened to the keeper since then stays. */
function part(session: Session, duplicateId: string, keeperId: string, wasJoined: boolean): Promise<void> {
  return inTurn(session, async () => {
    if (!session.indexes.metadata.byKey(keeperId)) return;
    const note = await noteAt(session, { id: keeperId }, EVERY_NOTE);
    const duplicate = await memoryOf(session, await noteAt(session, { id: duplicateId }, EVERY_NOTE));
    const { text } = await memoryOf(session, note);
    const rest = note.supersedes.filter((key) => key !== duplicateId);
    const parted = `${text}\n\n`.replace(`\n\n${duplicate.text}\n\n`, "\n\n").trim();
    await revise(session, [
      { note, fields: { supersedes: rest.length > 0 ? rest : undefined }, text: wasJoined ? parted : undefined },
    ]);
  });
}
