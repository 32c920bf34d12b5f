import { z } from "zod";
import { mayChange, narrowed, narrowedToWrite } from "../../access/caller.js";
import { runsThatChanged } from "../../indexers/metadata/queries.js";
import { StillroomError } from "../../notes/errors.js";
import type { EventName, JournalEntry } from "../../notes/events.js";
import { undo } from "../../store/undo.js";
import { keyInput, limitInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { transactAs } from "../writing.js";
import { entriesFor } from "./entries.js";

const revertedSchema = z.object({
  restored: z.array(z.string()).describe("Paths that hold what they did before, or are back in recall."),
  removed: z.array(z.string()).describe("Paths of notes that it had made. The archive keeps them."),
  unmarked: z.int().describe("How many marks of `possibly outdated` were lifted."),
  kept: z.array(z.object({ path: z.string(), reason: z.string() })).describe("What stays as it is, and why."),
});

const REVERSIBLE: EventName[] = ["write", "outdate", "forget", "settle"];

export const revert = defineOperation({
  summary:
    "Reverse one entry of the audit trail, or all that a run did. A note that has changed since is left as it is.",
  access: "write",
  input: z.object({
    id: keyInput.optional().describe("A `write`, `outdate`, `forget` or `settle` entry."),
    run: keyInput.optional().describe("In place of `id`: a job's run, an import's or a settlement's."),
    ...scopeInput.shape,
  }),
  output: revertedSchema,
  async run(outer, { id, run, ...scope }) {
    if ((id === undefined) === (run === undefined))
      throw new StillroomError("invalid_input", "Give either id or run.", { field: "id" });
    const session = narrowedToWrite(outer, scope);
    return transactAs(session, (tx) => {
      const field = id === undefined ? "run" : "id";
      const seen = entriesFor(session, { id, run });
      if (seen.length === 0) {
        const message = "The journal has no such entry or run. `stillroom undo` lists recent runs.";
        throw new StillroomError("not_found", message, { field });
      }
      const entries = seen.filter((entry) => mayChange(session.caller, entry.scope ?? {}));
      const [entry] = entries;
      if (!entry) throw new StillroomError("forbidden", "This token may read that, but not change it.", { field });
      const newestFirst = run === undefined ? withItsParts(session, entry) : entries;
      return undo(tx, run ?? entry.id, newestFirst.toReversed());
    });
  },
});

/** The entries that only make sense together with this one: both writes of a move, or all of a settlement. */
function withItsParts(session: Session, entry: JournalEntry): JournalEntry[] {
  const { event, note, run, keep } = entry;
  if (!REVERSIBLE.includes(event)) {
    const message = `A ${event} entry changed no file. These can be reverted: ${REVERSIBLE.join(", ")}.`;
    throw new StillroomError("invalid_input", message, { field: "id" });
  }
  if (run === undefined) return [entry];
  const parts = entriesFor(session, keep ? { run } : { run, note, event });
  return parts.filter(({ scope = {} }) => mayChange(session.caller, scope));
}

export const runs = defineOperation({
  summary: "List the latest runs that changed something, newest first. `revert` takes any of them.",
  access: "read",
  input: z.object({ ...scopeInput.shape, limit: limitInput(10, 100) }),
  output: z.object({
    runs: z.array(
      z.object({
        run: z.string(),
        actor: z.string(),
        time: z.string(),
        notes: z.int().describe("How many notes it wrote, marked or settled."),
      }),
    ),
  }),
  run(outer, input) {
    const session = narrowed(outer, input);
    const found = [];
    for (const run of runsThatChanged(session.indexes.metadata)) {
      const entries = entriesFor(session, { run }).filter(({ event }) => REVERSIBLE.includes(event));
      const notes = new Set(entries.map(({ note }) => note)).size;
      if (entries[0]) found.push({ run, actor: entries[0].actor, time: entries[0].time, notes });
      if (found.length === input.limit) break;
    }
    return { runs: found };
  },
});
