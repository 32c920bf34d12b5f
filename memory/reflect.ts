import { z } from "zod";
import { exactly, narrowedToWrite, OWNER_PARTS } from "../access/caller.js";
import { facet } from "../indexers/filter.js";
import { EDGE_KIND } from "../indexers/graph/derive.js";
import { isCurrent } from "../indexers/liveness.js";
import { StillroomError } from "../notes/errors.js";
import { isPromoted } from "../notes/note.js";
import { quietRun } from "../notes/run.js";
import { scopeKeyOf } from "../notes/scope.js";
import { fingerprint, oneLine, shorten } from "../notes/text.js";
import { isKeptFromModel } from "../promoters/lessons/consent.js";
import { Adviser } from "../promoters/model/adviser.js";
import { keepProposals } from "../promoters/model/proposals.js";
import { type Material, type Proposal, reflect as propose } from "../promoters/model/reflect.js";
import type { Steering } from "../promoters/model/steering.js";
import { withTokenLimit } from "../schedules/worker.js";
import { transact } from "../store/transaction.js";
import { keyInput, limitInput, scopeInput } from "./inputs.js";
import { notesIn } from "./lookup.js";
import { memoriesOf, statementOf } from "./memory.js";
import { defineOperation, type Session } from "./operation.js";
import { openScreen } from "./screen.js";
import { SUMMARY_KIND } from "./summarise.js";

/** `chars` is for all the notes together. */
const READ = { notes: 30, chars: 24_000 };
const QUOTE_CHARS = 400;
const CONCLUSIONS = ["insight", "procedure"].map((kind) => facet("kind", kind));
const NO_STATEMENTS = [SUMMARY_KIND, EDGE_KIND].map((kind) => facet("kind", kind));
const NO_MODEL = "Reflection needs a language model. Name one under `writer` in the settings.";
const NO_REPLY = "The model gave no reply.";

const askedInput = z.object({
  level: limitInput(1, 2).describe("2 looks across earlier insights and procedures, in place of notes."),
  limit: limitInput(20, 100).describe("It reads at most this many, and never more than 30."),
  trigger: keyInput.default("manual").describe("Kept in the journal."),
});

const reflectionSchema = z.object({
  run: z.string(),
  reviewed: z.int().describe("0 if there were too few to compare."),
  reflected: z.int().describe("Written as notes."),
  proposed: z.int().describe("Not wholly in the notes' words, and so waiting in `review`."),
});

type Asked = z.output<typeof askedInput>;
type Reflection = z.output<typeof reflectionSchema> & { tokens: number; problem?: string };

export const reflect = defineOperation({
  summary: "Have the language model look across one scope's newest notes now. `reflections` lists what came of it.",
  access: "write",
  input: scopeInput.extend(askedInput.shape),
  output: reflectionSchema,
  async run(outer, input) {
    const made = await reflectOn(narrowedToWrite(outer, input), input);
    if (!made) throw new StillroomError("invalid_settings", NO_MODEL);
    const { tokens: _, problem, ...reflection } = made;
    if (problem) throw new StillroomError("model_unavailable", problem);
    return reflection;
  },
});

/** Undefined with no model. A reflection from which nothing came is not journalled. */
export async function reflectOn(
  session: Session,
  { level, limit, trigger }: Asked,
  { instructions, maxTokens, signal }: Steering = {},
): Promise<Reflection | undefined> {
  const { indexes, caller } = session;
  const { scope } = caller;
  const screen = await openScreen(indexes.settings);
  screen.check(scope);
  const run = { ...quietRun("reflect"), signal };
  const material = await materialFor(session, level, Math.min(limit, READ.notes));
  const adviser = await Adviser.open(withTokenLimit(indexes.settings, maxTokens), run);
  if (!adviser) return undefined;
  const nothing = { run: run.id, reviewed: 0, reflected: 0, proposed: 0, tokens: 0 };
  if (material.length < 2) return nothing;
  const proposals = await propose(adviser, scopeKeyOf(scope), material, instructions).finally(() => adviser.close());
  const { tokens, problem = NO_REPLY } = adviser;
  if (!proposals) return { ...nothing, tokens, problem };
  const kept = await transact(indexes, { actor: caller.name, run: run.id }, async (tx) => {
    const counts = await keepProposals(tx, proposals.map(withShortQuotes), run);
    if (counts.reflected + counts.proposed > 0) {
      await tx.record([{ event: "reflect", scope, level, trigger: screen.text(trigger) }]);
    }
    return counts;
  });
  return { run: run.id, reviewed: material.length, ...kept, tokens };
}

/** The scope's newest notes. Level 1 leaves out what a model concluded, or it would build on its own guesses. */
async function materialFor(session: Session, level: number, limit: number): Promise<Material[]> {
  const { indexes, caller } = session;
  const kinds = level === 1 ? { not: { any: [...CONCLUSIONS, ...NO_STATEMENTS] } } : { any: CONCLUSIONS };
  const where = { all: [facet("folder", "working"), exactly(caller.scope, [...OWNER_PARTS, "project"]), kinds] };
  const notes = notesIn(session, { where })
    .filter((note) => isCurrent(note) && !isKeptFromModel(indexes.settings, note.scope.project, note.source))
    .slice(0, limit);
  const memories = await memoriesOf(session, notes);
  const chars = fairShare(
    memories.map(({ text }) => text.length),
    READ.chars,
  );
  return notes.flatMap((note) => {
    const { text = "" } = memories.find(({ id }) => id === note.key) ?? {};
    const said = isPromoted(note) ? statementOf(text) : oneLine(text);
    const firstLine = text.split("\n").find((line) => /^[^#\s]/.test(line)) ?? "";
    return said ? { note, text: shorten(said, chars), mark: fingerprint(firstLine) } : [];
  });
}

/** The length to cut the longest texts to, so that all fit the total. What short ones leave goes to the long ones. */
function fairShare(lengths: readonly number[], total: number): number {
  let left = total;
  for (const [place, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - place));
    if (length > share) return share;
    left -= length;
  }
  return total;
}

function withShortQuotes({ draft, ...proposal }: Proposal): Proposal {
  const evidence = draft.evidence.map((one) => ({ ...one, quote: shorten(one.quote, QUOTE_CHARS) }));
  return { ...proposal, draft: { ...draft, evidence } };
}
