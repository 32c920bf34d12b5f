import { z } from "zod";
import { definedParts, narrowedToWrite } from "../../access/caller.js";
import { type Condition, facet } from "../../indexers/filter.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Happening } from "../../notes/events.js";
import type { Transaction } from "../../store/transaction.js";
import { forgetNotes } from "../forget.js";
import { limitInput, scopeInput } from "../inputs.js";
import { changeableNotesIn } from "../lookup.js";
import { memoriesOf, memorySchema } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { type Revision, revise } from "../revise.js";
import { transactAs } from "../writing.js";
import { criteriaInput, FINDINGS, type Finding, planTidy } from "./plan.js";

/** A note that was written by hand or promoted states no importance. One that states an expiry is left to that. */
const TIDIED: Condition = {
  all: [
    facet("folder", "working"),
    facet("field", "id"),
    facet("field", "importance"),
    { not: facet("field", "expires") },
  ],
};

export const tidy = defineOperation({
  summary: "Find remembered memories that are stale, of low value or duplicates. With `apply`, retire them.",
  access: "write",
  input: z.object({
    apply: z.boolean().default(false).describe("Retire what is found. `untidy` brings one back."),
    ...criteriaInput.shape,
    audit: z.boolean().default(true).describe("Journal suggestions too. What is applied always is."),
    limit: limitInput(1000, 5000).describe("It looks at this many of the newest."),
    ...scopeInput.shape,
  }),
  output: z.object({
    considered: z.int(),
    findings: z.array(
      z.object({
        finding: z.enum(FINDINGS).describe("`spared`: old enough to be stale, but worth keeping."),
        memory: memorySchema.describe("As it was before."),
        worth: z.number(),
        reason: z.string(),
        into: memorySchema.optional().describe("The memory that takes a duplicate's place."),
        joins: z.boolean().optional().describe("Its text is added to that one's."),
      }),
    ),
  }),
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const plan = async (): Promise<Plan> => {
      const notes = changeableNotesIn(session, { where: TIDIED }, { limit: input.limit });
      const memories = (await memoriesOf(session, notes)).filter(({ pinned }) => !pinned);
      const findings = planTidy(memories, input, new Date());
      return { notes, considered: memories.length, findings };
    };
    // A mere suggestion is planned without the write lock, which comparing thousands of memories would hold for long.
    const suggested = input.apply ? undefined : await plan();
    return transactAs(session, async (tx) => {
      const { notes, considered, findings } = suggested ?? (await plan());
      const due = findings.filter(({ finding }) => finding !== "spared");
      if (input.apply) await retire(tx, session, notes, due);
      if (input.apply || input.audit) await journal(tx, due, input.apply);
      return { considered, findings };
    });
  },
});

interface Plan {
  notes: NoteRecord[];
  considered: number;
  findings: Finding[];
}

/** A duplicate is superseded, and the rest are forgotten. No file is removed. */
async function retire(
  tx: Transaction,
  session: Session,
  notes: readonly NoteRecord[],
  due: readonly Finding[],
): Promise<void> {
  const revisions = notes.flatMap((note): Revision[] => {
    const taken = due.filter(({ into }) => into?.id === note.key);
    const keeper = taken[0]?.into;
    if (!keeper) return [];
    const supersedes = [...note.supersedes, ...taken.map(({ memory }) => memory.id)];
    const added = taken.filter(({ joins }) => joins).map(({ memory }) => memory.text);
    return [
      { note, fields: { supersedes }, text: added.length > 0 ? [keeper.text, ...added].join("\n\n") : undefined },
    ];
  });
  await revise(tx, session, revisions);
  const unwanted = new Set(due.filter(({ into }) => !into).map(({ memory }) => memory.id));
  await forgetNotes(
    tx,
    session,
    notes.filter(({ key }) => unwanted.has(key)),
  );
}

/** A suggestion that still stands is not made again. */
async function journal(tx: Transaction, due: readonly Finding[], isApplied: boolean): Promise<void> {
  const stands = ({ memory, finding }: Finding): boolean => {
    const [last] = tx.indexes.metadata.events({ note: memory.id, event: "tidy", newestFirst: true, limit: 1 });
    return last?.outcome === "suggested" && last.finding === finding;
  };
  const entries = due
    .filter((one) => isApplied || !stands(one))
    .map(
      ({ memory, into, ...found }): Happening => ({
        event: "tidy",
        note: memory.id,
        scope: definedParts(memory),
        outcome: isApplied ? "applied" : "suggested",
        ...found,
        into: into?.id,
      }),
    );
  await tx.record(entries);
}
