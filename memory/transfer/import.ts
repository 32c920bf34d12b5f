import { randomBytes } from "node:crypto";
import { z } from "zod";
import { StillroomError } from "../../notes/errors.js";
import { definedParts, narrowedToWrite } from "../caller.js";
import { edgeInput, relate } from "../graph/relate.js";
import { scopeInput } from "../inputs.js";
import { defineOperation, parseInput, type Session } from "../operation.js";
import { openScreen } from "../screen.js";
import { MAX_LINES } from "./export.js";
import { type Planned, planNote, writeNotes } from "./import-notes.js";
import { noteLineSchema } from "./line.js";

const resultSchema = z.object({
  imported: z.int(),
  unchanged: z.int().describe("Already here."),
  kept: z.int().describe("Left out, because another version is here or the note was forgotten here."),
  errors: z.array(z.object({ line: z.int().describe("From 1."), message: z.string() })),
  run: z.string().describe("`revert` takes it, and removes the notes that `note` lines wrote."),
});

export type Imported = z.output<typeof resultSchema>;

const typedSchema = z.looseObject({ type: z.enum(["note", "edge"]) });

export const importLines = defineOperation({
  summary:
    "Load JSON lines: `note` lines from `export`, and `memory` and `edge` lines with the fields of `remember` and `relate`.",
  access: "write",
  input: z.object({
    lines: z.array(z.string()).max(MAX_LINES).describe("A bad line is reported, and the rest are loaded."),
    overwrite: z
      .boolean()
      .default(false)
      .describe("Replace a note that differs. Its present text stays in its history."),
    ...scopeInput.shape,
  }),
  output: resultSchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    (await openScreen(session.indexes.settings)).check(session.caller.scope);
    const result: Imported = {
      imported: 0,
      unchanged: 0,
      kept: 0,
      errors: [],
      run: `import-${randomBytes(4).toString("hex")}`,
    };
    const plans = new Map<string, Planned>();
    for (const [place, text] of input.lines.entries()) {
      if (text.trim() === "") continue;
      try {
        const line = parseInput(typedSchema, parseJson(text));
        if (line.type === "edge") result[await importEdge(session, line)] += 1;
        else {
          const plan = await planNote(session, parseInput(noteLineSchema, line), input.overwrite);
          const key = plan.change.note ?? "";
          if (plan.outcome === "imported" && !plans.has(key)) plans.set(key, plan);
          else result[plan.outcome === "imported" ? "kept" : plan.outcome] += 1;
        }
      } catch (error) {
        if (!(error instanceof StillroomError)) throw error;
        result.errors.push({ line: place + 1, message: error.message });
      }
    }
    const written = await writeNotes(session, [...plans.values()], result.run);
    return { ...result, imported: result.imported + written.length, kept: result.kept + plans.size - written.length };
  },
});

async function importEdge(session: Session, line: object): Promise<"imported" | "unchanged"> {
  const { changed } = await relate.run(
    session,
    parseInput(edgeInput, { ...line, ...definedParts(session.caller.scope) }),
  );
  return changed ? "imported" : "unchanged";
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (cause) {
    throw new StillroomError("invalid_input", "It is not JSON.", { cause });
  }
}
