import { z } from "zod";
import { mayChange, mayRead, narrowed, narrowedToWrite } from "../../access/caller.js";
import { StillroomError } from "../../notes/errors.js";
import { type Scope, scopeSchema } from "../../notes/scope.js";
import { listConflicts } from "../../promoters/facts/conflicts.js";
import type { Draft } from "../../promoters/promote/note.js";
import { acceptCandidate, listReview, rejectCandidate } from "../../promoters/promote/review.js";
import { keyInput, limitInput, offsetInput, scopeInput } from "../inputs.js";
import { isVisible } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { transactAs } from "../writing.js";
import { settleConflict } from "./settle.js";

const candidateSchema = z.object({
  id: z.string(),
  kind: z.string(),
  scope: scopeSchema,
  title: z.string().optional().describe("Of a lesson that a model wrote."),
  statement: z.string(),
  when: z.string().optional().describe("When that lesson matters."),
  score: z.number(),
  reasons: z.array(z.string()),
  evidence: z.array(
    z.object({
      note: z.string(),
      path: z.string(),
      quote: z.string(),
      day: z.string(),
      mark: z.string().describe("The fingerprint of its line."),
    }),
  ),
  fields: z.record(z.string(), z.unknown()).describe("Further frontmatter that its note would have."),
});

const sideSchema = z.object({
  note: z.string(),
  path: z.string(),
  title: z.string(),
  day: z.string(),
  text: z.string().describe("The sentence that disagrees."),
});

const conflictSchema = z.object({
  id: z.string(),
  type: z.string().describe("`outdated`: the newer gives another value. `contradiction`: a person should choose."),
  scope: scopeSchema,
  older: sideSchema,
  newer: sideSchema,
});

const decidable = { mayChange: z.boolean().describe("Whether this caller may decide it.") };

const pageInput = z.object({ ...scopeInput.shape, limit: limitInput(50, 500), offset: offsetInput });
const choiceInput = z.object({ id: keyInput.describe("As `review` or `conflicts` lists it."), ...scopeInput.shape });

export const review = defineOperation({
  summary: "List what was nearly promoted, and what a model proposed, strongest first.",
  access: "read",
  input: pageInput,
  output: z.object({ candidates: z.array(candidateSchema.extend(decidable)), total: z.int() }),
  async run(outer, { limit, offset, ...scope }) {
    const drafts = await waiting(narrowed(outer, scope));
    const page = drafts.slice(offset, offset + limit).map(candidateOf);
    return {
      candidates: page.map((one) => ({ ...one, mayChange: mayChange(outer.caller, one.scope) })),
      total: drafts.length,
    };
  },
});

export const accept = defineOperation({
  summary: "Make a candidate from `review` a working note.",
  access: "write",
  input: choiceInput,
  output: candidateSchema.extend({ path: z.string() }),
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const visible = changeable(session, input.id, await waiting(session));
    const accepted = await acceptCandidate(session.indexes, input.id, { actor: session.caller.name }, visible);
    return { ...candidateOf(accepted), path: accepted.path };
  },
});

export const reject = defineOperation({
  summary: "Turn down a candidate from `review`. It is never offered again, unless you `unreject` it.",
  access: "write",
  input: choiceInput,
  output: candidateSchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const visible = changeable(session, input.id, await waiting(session));
    return candidateOf(await rejectCandidate(session.indexes, input.id, { actor: session.caller.name }, visible));
  },
});

export const unreject = defineOperation({
  summary: "Undo `reject`, so that the candidate waits in `review` again.",
  access: "write",
  input: choiceInput,
  output: z.object({ id: z.string() }),
  run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const { caller, indexes } = session;
    return transactAs(session, async (tx) => {
      const [rejection] = indexes.metadata.events({ note: input.id, event: "reject", newestFirst: true, limit: 1 });
      const { scope = {} } = rejection ?? {};
      if (!rejection || !mayRead(caller, scope) || !mayChange(caller, scope)) {
        throw new StillroomError("not_found", `No candidate ${input.id} was rejected.`, { field: "id" });
      }
      await tx.record([{ event: "undo", note: input.id, scope, undone: rejection.id, job: rejection.actor }]);
      return { id: input.id };
    });
  },
});

export const conflicts = defineOperation({
  summary: "List pairs of working notes that disagree and that nobody has settled, newest first.",
  access: "read",
  input: pageInput,
  output: z.object({ conflicts: z.array(conflictSchema.extend(decidable)), total: z.int() }),
  async run(outer, { limit, offset, ...scope }) {
    const open = await unsettled(narrowed(outer, scope));
    const page = open.slice(offset, offset + limit);
    return {
      conflicts: page.map((one) => ({ ...one, mayChange: mayChange(outer.caller, one.scope) })),
      total: open.length,
    };
  },
});

export const settle = defineOperation({
  summary: "Settle a conflict. The other note's disputed sentence leaves recall; with `both`, neither does.",
  access: "write",
  input: choiceInput.extend({ keep: z.enum(["newer", "older", "both"]).describe("Which note is right.") }),
  output: conflictSchema.extend({ run: z.string().describe("What `revert` takes to undo it.") }),
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const visible = changeable(session, input.id, await unsettled(session));
    return settleConflict(session.indexes, input.id, input.keep, { actor: session.caller.name }, visible);
  },
});

function seesNotes(session: Session, keys: readonly string[]): boolean {
  return keys.map((key) => session.indexes.metadata.byKey(key)).every((note) => note && isVisible(session, note));
}

/** A candidate gathers what several sessions said, so it is shown only to those who see all of its evidence. */
async function waiting(session: Session): Promise<Draft[]> {
  const drafts = await listReview(session.indexes, (scope) => mayRead(session.caller, scope));
  return drafts.filter(({ evidence }) =>
    seesNotes(
      session,
      evidence.map(({ note }) => note),
    ),
  );
}

async function unsettled(session: Session): Promise<z.output<typeof conflictSchema>[]> {
  const open = await listConflicts(session.indexes);
  return open.filter(({ older, newer }) => seesNotes(session, [older.note, newer.note]));
}

/** Allows nothing unless the id is among those shown, so that a hidden one fails in the same words as an unknown one. */
function changeable({ caller }: Session, id: string, shown: readonly { id: string }[]): (scope: Scope) => boolean {
  const isShown = shown.some((item) => item.id === id);
  return (scope) => isShown && mayChange(caller, scope);
}

function candidateOf(draft: Draft): z.output<typeof candidateSchema> {
  return candidateSchema.parse(draft);
}
