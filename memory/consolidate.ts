import { z } from "zod";
import { narrowedToWrite, visibleTo } from "../access/caller.js";
import { facet } from "../indexers/filter.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { runId } from "../notes/run.js";
import { type Scope, scopeFields } from "../notes/scope.js";
import type { Transaction } from "../store/transaction.js";
import { untilEmbedded } from "./embedded.js";
import { scopeInput } from "./inputs.js";
import { changeableNotesIn } from "./lookup.js";
import { MAX_BATCH, noteAt } from "./memory.js";
import { defineOperation, type Session } from "./operation.js";
import { revise } from "./revise.js";
import { openScreen } from "./screen.js";
import { recordAs, transactAs } from "./writing.js";

/** A digest is in the session tier too, but has no `kind`. */
const EVENT = { all: [facet("folder", "session"), facet("tier", "session"), facet("field", "kind")] };

export const consolidate = defineOperation({
  summary: "Move every remembered event to the working tier as it is. `sleep` promotes only what scores well.",
  access: "write",
  input: scopeInput.extend({
    into: scopeInput.pick({ project: true }).optional().describe("Put them in this project; `{}` is none."),
    waitSeconds: z.number().min(0).max(50).default(0).describe("Wait up to this long for them to be embedded."),
  }),
  output: z.object({ run: z.string(), moved: z.int() }),
  async run(outer, { into, waitSeconds, ...scope }) {
    const session = narrowedToWrite(outer, scope);
    const { indexes, caller } = session;
    const run = runId("consolidate");
    const filter = { where: EVENT, includeSuperseded: true };
    const rows = changeableNotesIn(session, filter, { order: "oldest" }).map(({ row }) => row);
    let moved = 0;
    // A transaction for each batch, so that other writers are not kept waiting.
    for (let start = 0; start < rows.length; start += MAX_BATCH) {
      await transactAs(session, async (tx) => {
        const batch = indexes.metadata.byRows(rows.slice(start, start + MAX_BATCH));
        const events = batch.filter(({ row }) => indexes.metadata.passes(row, visibleTo(caller, filter)));
        await moveToWorking(tx, session, events, into && { project: into.project });
        moved += events.length;
      });
    }
    if (moved > 0) {
      await recordAs(session, [{ event: "consolidate", scope: caller.scope, run, moved }]);
      await untilEmbedded(indexes, waitSeconds * 1000);
    }
    return { run, moved };
  },
});

/** Moves one memory to the working tier, and with `into` to another project. */
export function moveMemory(session: Session, id: string, into?: Pick<Scope, "project">): Promise<void> {
  return transactAs(session, async (tx) => moveToWorking(tx, session, [await noteAt(session, { id })], into));
}

/** Each outlives its session, as a promoted note does, unless the caller is bound to one. */
async function moveToWorking(
  tx: Transaction,
  session: Session,
  notes: readonly NoteRecord[],
  into: Pick<Scope, "project"> = {},
): Promise<void> {
  (await openScreen(session.indexes.settings)).check(into);
  const promoted = new Date().toISOString();
  const revisions = notes.map((note) => {
    const scope = { ...note.scope, session: session.caller.scope.session, ...into };
    const fields = { ...scopeFields(scope), promoted };
    // With its new scope, the note is checked against the caller's and filed where it now belongs.
    return { note: { ...note, scope }, fields, tier: "working" as const, entry: { event: "retier" as const } };
  });
  await revise(tx, session, revisions);
}
