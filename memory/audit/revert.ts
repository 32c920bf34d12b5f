import { z } from "zod";
import { mayChange, narrowedToWrite } from "../../access/caller.js";
import { finishInterrupted } from "../../archive/pending.js";
import { StillroomError } from "../../notes/errors.js";
import type { JournalEntry } from "../../notes/events.js";
import { undoEntries } from "../../store/undo.js";
import { revive } from "../forget.js";
import { keyInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { inTurn } from "../writing.js";
import { entriesFor } from "./entries.js";

const revertedSchema = z.object({
  restored: z.array(z.string()).describe("Paths that hold what they did before, or are back in recall."),
  removed: z.array(z.string()).describe("Paths of notes that it had made. The archive keeps them."),
  unmarked: z.int().describe("How many marks of `possibly outdated` were lifted."),
  kept: z.array(z.object({ path: z.string(), reason: z.string() })).describe("What stays as it is, and why."),
});

type Reverted = z.output<typeof revertedSchema>;

const REVERSIBLE = ["write", "outdate", "forget"];

export const revert = defineOperation({
  summary:
    "Reverse one entry of the audit trail, or all that a run did. A note that has changed since is left as it is.",
  access: "write",
  input: z.object({
    id: keyInput.optional().describe("A `write`, `outdate` or `forget` entry."),
    run: keyInput.optional().describe("In place of `id`: a job's run, or an import's."),
    ...scopeInput.shape,
  }),
  output: revertedSchema,
  async run(outer, { id, run, ...scope }) {
    if ((id === undefined) === (run === undefined))
      throw new StillroomError("invalid_input", "Give either id or run.", { field: "id" });
    const session = narrowedToWrite(outer, scope);
    await finishInterrupted(session.indexes.settings.paths);
    await session.indexes.refresh([]);
    const seen = entriesFor(session, { id, run });
    const entries = seen.filter((entry) => mayChange(session.caller, entry.scope ?? {}));
    const [entry] = entries;
    const field = id === undefined ? "run" : "id";
    if (seen.length === 0) throw new StillroomError("not_found", "The journal has no such entry or run.", { field });
    if (!entry) throw new StillroomError("forbidden", "This token may read that, but not change it.", { field });
    return run === undefined ? revertOne(session, entry) : undo(session, run, entries);
  },
});

async function revertOne(session: Session, entry: JournalEntry): Promise<Reverted> {
  const { id, event, note, run } = entry;
  if (!REVERSIBLE.includes(event)) {
    const message = `A ${event} entry changed no file. These can be reverted: ${REVERSIBLE.join(", ")}.`;
    throw new StillroomError("invalid_input", message, { field: "id" });
  }
  if (event === "forget") {
    const wasForgotten = session.indexes.metadata.standing(note ?? "").forgotten;
    const { path } = await revive.run(session, { id: note });
    return { restored: wasForgotten ? [path] : [], removed: [], unmarked: 0, kept: [] };
  }
  // A job moves a note in two writes, which only make sense together.
  return undo(session, id, run === undefined ? [entry] : entriesFor(session, { run, note, event }));
}

async function undo(session: Session, name: string, newestFirst: readonly JournalEntry[]): Promise<Reverted> {
  const { restored, removed, unmarked, kept } = await inTurn(session, () =>
    undoEntries(session.indexes, name, newestFirst.toReversed(), { actor: session.caller.name }),
  );
  return { restored, removed, unmarked, kept };
}
