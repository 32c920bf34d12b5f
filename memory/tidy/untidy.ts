import { z } from "zod";
import { narrowedToWrite } from "../../access/caller.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { StillroomError } from "../../notes/errors.js";
import { revival } from "../../store/lift.js";
import type { Transaction } from "../../store/transaction.js";
import { entriesFor } from "../audit/entries.js";
import { keyInput, scopeInput } from "../inputs.js";
import { EVERY_NOTE, memoryOf, memorySchema, noteAt, refuseIfShared } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { revise } from "../revise.js";
import { transactAs } from "../writing.js";

export const untidy = defineOperation({
  summary: "Put a memory that `tidy` retired back into recall, and take its words out of the one that it joined.",
  access: "write",
  input: z.object({ id: keyInput.describe("A `tidy` entry of the audit trail."), ...scopeInput.shape }),
  output: memorySchema,
  run(outer, { id, ...scope }) {
    const session = narrowedToWrite(outer, scope);
    const { metadata } = session.indexes;
    return transactAs(session, async (tx) => {
      const [entry] = entriesFor(session, { id, event: "tidy" });
      if (!entry?.note) throw new StillroomError("not_found", "The audit trail has no such entry.", { field: "id" });
      const note = await noteAt(session, { id: entry.note }, EVERY_NOTE);
      refuseIfShared(session, note);
      // Reverted twice, it must not bring back what has been forgotten since.
      if (!metadata.events({ note: note.key, event: "tidy" }).some(({ undone }) => undone === id)) {
        const { outcome, into, joins = false, worth } = entry;
        if (outcome === "applied" && into) await separate(tx, session, note, into, joins);
        else if (outcome === "applied" && note.standing.forgotten) await tx.record(revival(metadata, note.key));
        await tx.record([{ event: "tidy", note: note.key, scope: note.scope, outcome: "reverted", undone: id, worth }]);
      }
      return memoryOf(session, metadata.byKey(note.key) ?? note);
    });
  },
});

/** Takes a duplicate out of its keeper. Whatever else has happened to the keeper since then stays. */
async function separate(
  tx: Transaction,
  session: Session,
  duplicate: NoteRecord,
  keeperId: string,
  wasJoined: boolean,
): Promise<void> {
  if (!session.indexes.metadata.byKey(keeperId)) return;
  const note = await noteAt(session, { id: keeperId }, EVERY_NOTE);
  const [whole, part] = [await memoryOf(session, note), await memoryOf(session, duplicate)];
  const rest = note.supersedes.filter((key) => key !== duplicate.key);
  const text = wasJoined ? `${whole.text}\n\n`.replace(`\n\n${part.text}\n\n`, "\n\n").trim() : undefined;
  await revise(tx, session, [{ note, fields: { supersedes: rest.length > 0 ? rest : undefined }, text }]);
}
