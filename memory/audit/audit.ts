import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { scopeSchema } from "../../notes/scope.js";
import { keyInput, limitInput, scopeInput, timeInput } from "../inputs.js";
import { idInput, isVisible } from "../memory.js";
import { defineOperation } from "../operation.js";
import { entriesFor } from "./entries.js";

const entrySchema = z.object({
  id: z.string().describe("What `revert` takes."),
  time: z.string(),
  event: z.string(),
  actor: z.string(),
  note: z.string().optional(),
  title: z.string().optional().describe("The note's, while it is there and not forgotten."),
  run: z.string().optional(),
  scope: scopeSchema,
  details: z.record(z.string(), z.unknown()).describe("The event's own keys, such as `before` and `after`."),
});

export const audit = defineOperation({
  summary: "Page through the journal, newest first: who wrote, used, rated or forgot what, and when.",
  access: "read",
  input: z.object({
    note: idInput.optional().describe("A note's id."),
    event: keyInput.optional().describe("Only this event, such as `write`, `use` or `forget`."),
    run: keyInput.optional().describe("Only what this run did."),
    actor: keyInput.optional().describe("Only what this one did: a job, `owner`, `token:NAME` or `oauth:CLIENT`."),
    since: timeInput.optional().describe("Only entries from this day or instant on."),
    cursor: keyInput.optional().describe("The `next` of the page before."),
    ...scopeInput.shape,
    limit: limitInput(100, 1000),
  }),
  output: z.object({ entries: z.array(entrySchema), next: z.string().optional().describe("Absent on the last page.") }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { note, event, run, actor, since, cursor, limit } = input;
    await session.indexes.refresh([]);
    const found = entriesFor(session, { note, event, run, actor, since, before: cursor, limit: limit + 1 });
    const entries = found.slice(0, limit).map(({ id, time, event, actor, note, run, scope = {}, ...details }) => {
      const live = session.indexes.metadata.byKey(note ?? "");
      const title = live && !live.standing.forgotten && isVisible(session, live) ? live.title : undefined;
      return { id, time, event, actor, note, title, run, scope, details };
    });
    return { entries, next: found.length > limit ? entries.at(-1)?.id : undefined };
  },
});
