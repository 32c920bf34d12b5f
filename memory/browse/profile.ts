import { z } from "zod";
import { exactly, narrowed } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import { isCurrent } from "../../indexers/liveness.js";
import { shorten } from "../../notes/text.js";
import { limitInput, namesInput, scopeInput } from "../inputs.js";
import { notesIn } from "../lookup.js";
import { type Memory, memorySchema, statementOf } from "../memory.js";
import { defineOperation } from "../operation.js";
import { shown, textCharsInput } from "./shown.js";

const NOTES_READ = 2000;
const LEADING_KINDS = ["profile", "instruction", "preference", "goal", "fact"];
const SUMMARY = { linesPerKind: 3, lineChars: 200 };

export const profile = defineOperation({
  summary:
    "What is known of one user, by kind: their instructions, preferences, goals and facts. With no user, the owner.",
  access: "read",
  input: z.object({
    ...scopeInput.shape,
    kinds: namesInput.optional().describe("Only these kinds."),
    limit: limitInput(20, 200).describe("For each kind."),
    textChars: textCharsInput,
  }),
  output: z.object({
    summary: z.string().describe("A few lines of each kind, for a prompt."),
    count: z.int().describe(`Current memories that state a kind, counted to ${NOTES_READ}.`),
    byKind: z.record(z.string(), z.array(memorySchema)).describe("The most important first, then the newest."),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { caller } = session;
    const where = { all: [facet("field", "kind"), exactly(caller.scope, ["user"]), { not: facet("tier", "session") }] };
    const notes = notesIn(session, { kinds: input.kinds, where }, { limit: NOTES_READ })
      .filter(isCurrent)
      .sort((a, b) => Number(b.fields.importance ?? 0.5) - Number(a.fields.importance ?? 0.5));
    const byKind = new Map<string, Memory[]>();
    for (const kind of new Set([...LEADING_KINDS, ...notes.flatMap((note) => note.kind ?? [])])) {
      const ofKind = notes.filter((note) => note.kind === kind).slice(0, input.limit);
      if (ofKind.length > 0) byKind.set(kind, await shown(session, ofKind, input.textChars));
    }
    const lines = [...byKind].flatMap(([kind, memories]) =>
      memories
        .slice(0, SUMMARY.linesPerKind)
        .map(({ text }) => `- ${kind}: ${shorten(statementOf(text), SUMMARY.lineChars)}`),
    );
    return { summary: lines.join("\n"), count: notes.length, byKind: Object.fromEntries(byKind) };
  },
});
