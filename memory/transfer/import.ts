import { z } from "zod";
import { definedParts, narrowedToWrite } from "../../access/caller.js";
import { StillroomError } from "../../notes/errors.js";
import { parseInput } from "../../notes/inputs.js";
import { isMapping, parseJson } from "../../notes/json.js";
import { runId } from "../../notes/run.js";
import { fingerprint } from "../../notes/text.js";
import { transact } from "../../store/transaction.js";
import { purgedShas } from "../archive/purge/tombstones.js";
import { draftOf, type RememberInput, rememberInput } from "../draft.js";
import { edgeInput, relate } from "../graph/relate.js";
import { scopeInput } from "../inputs.js";
import { defineOperation } from "../operation.js";
import { rememberMany, wasKeyPurged } from "../remember.js";
import { openScreen } from "../screen.js";
import { MAX_LINES } from "./export.js";
import { type Planned, planNote, writePlanned } from "./import-notes.js";
import { noteLineSchema } from "./line.js";

const resultSchema = z.object({
  imported: z.int(),
  unchanged: z.int().describe("Already here."),
  kept: z.int().describe("Left out, because another version is here or the note was forgotten or purged here."),
  errors: z.array(z.object({ line: z.int().describe("From 1."), message: z.string() })),
  run: z.string().describe("`revert` takes it, and reverses what the `note` lines did."),
});

export type Imported = z.output<typeof resultSchema>;

const typedSchema = z.looseObject({ type: z.enum(["note", "memory", "edge"]) });

export const importLines = defineOperation({
  summary:
    "Load JSON lines: `note` lines from `export`, and `memory` and `edge` lines with the fields of `remember` and `relate`.",
  access: "write",
  input: z.object({
    lines: z.array(z.string()).max(MAX_LINES).describe("A bad line is reported, and the rest are loaded."),
    overwrite: z.boolean().default(false).describe("Replace a note that differs. What it says stays in its history."),
    ...scopeInput.shape,
  }),
  output: resultSchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const scope = definedParts(session.caller.scope);
    (await openScreen(session.indexes.settings)).check(scope);
    const run = runId("import");
    const result: Imported = { imported: 0, unchanged: 0, kept: 0, errors: [], run };
    const plans = new Map<string | undefined, Planned>();
    const items: RememberInput[] = [];
    const purged = purgedShas(session.indexes);
    const takers = {
      async note(line: object): Promise<void> {
        const plan = await planNote(session, parseInput(noteLineSchema, line), input.overwrite, purged);
        if (plan.outcome !== "imported") result[plan.outcome] += 1;
        else if (plans.has(plan.change.note) || plans.has(plan.change.path)) result.kept += 1;
        else plans.set(plan.change.note, plan).set(plan.change.path, plan);
      },
      async memory(line: object): Promise<void> {
        // With a key of its own, a line that is loaded again is known for a repeat.
        const externalId = `import-${fingerprint(JSON.stringify(line))}`;
        const item = parseInput(rememberInput, { externalId, ...line, ...scope });
        if (wasKeyPurged(await draftOf(session, item))) result.kept += 1;
        else items.push(item);
      },
      async edge(line: object): Promise<void> {
        const { changed } = await relate.run(session, parseInput(edgeInput, { ...line, ...scope }));
        result[changed ? "imported" : "unchanged"] += 1;
      },
    };
    for (const [place, text] of input.lines.entries()) {
      try {
        const line = text.trim() === "" ? undefined : parseInput(typedSchema, jsonOf(text));
        if (line) await takers[line.type](line);
      } catch (error) {
        if (!(error instanceof StillroomError)) throw error;
        result.errors.push({ line: place + 1, message: error.message });
      }
    }

    const planned = [...new Set(plans.values())];
    const written = await transact(session.indexes, { actor: session.caller.name, run }, (tx) =>
      writePlanned(tx, planned),
    );
    result.imported += written;
    result.kept += planned.length - written;
    const { memories } = await rememberMany.run(session, { items });
    for (const { outcome } of memories) result[outcome === "unchanged" ? "unchanged" : "imported"] += 1;
    return result;
  },
});

function jsonOf(text: string): unknown {
  const json = parseJson(text.trim());
  if (json !== undefined) return withoutNulls(json, ["standing"]);
  throw new StillroomError("invalid_input", "It is not JSON. Give one whole object to a line.");
}

/** Other programs write null for a field that has no value. One within `metadata` is the caller's own, and stays. */
function withoutNulls(value: unknown, nested: readonly string[] = []): unknown {
  if (!isMapping(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([key, field]) => [key, nested.includes(key) ? withoutNulls(field) : field]));
}
