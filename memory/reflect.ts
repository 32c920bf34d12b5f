import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import { isCurrent } from "../indexers/liveness.js";
import { StillroomError } from "../notes/errors.js";
import { quietRun } from "../notes/run.js";
import { type ScopeKey, scopeKeyOf } from "../notes/scope.js";
import type { Catalog } from "../promoters/catalog/catalog.js";
import { withCatalog } from "../promoters/catalog/follow.js";
import { Adviser } from "../promoters/model/adviser.js";
import { keepProposals } from "../promoters/model/proposals.js";
import { type Material, materialOf, reflect as propose } from "../promoters/model/reflect.js";
import { keyInput, limitInput, scopeInput } from "./inputs.js";
import { isVisible } from "./memory.js";
import { defineOperation } from "./operation.js";
import { openScreen } from "./screen.js";
import { recordAs, transactAs } from "./writing.js";

const MAX_LESSONS = 30;
const NO_MODEL = "Reflection needs a language model. Name one under `writer` in the settings.";
const UNFIT = "The model misjudged a control question, so it was not asked. Name a larger one as writer.model.";

export const reflect = defineOperation({
  summary: "Have the language model look across one scope's newest notes now. `reflections` lists what came of it.",
  access: "write",
  input: scopeInput.extend({
    level: limitInput(1, 2).describe("2 looks across earlier insights and procedures, in place of notes."),
    limit: limitInput(20, 100).describe("It reads at most this many, and never more than 30."),
    trigger: keyInput.default("manual").describe("Kept in the journal."),
  }),
  output: z.object({
    run: z.string(),
    reviewed: z.int().describe("0 if there were too few to compare."),
    reflected: z.int().describe("Written as notes."),
    proposed: z.int().describe("Not wholly in the notes' words, and so waiting in `review`."),
  }),
  async run(outer, { level, limit, trigger, ...given }) {
    const session = narrowedToWrite(outer, given);
    const { indexes, caller } = session;
    const { scope } = caller;
    const screen = await openScreen(indexes.settings);
    screen.check(scope);
    const run = quietRun("reflect");
    const adviser = await Adviser.open(indexes.settings, run);
    if (!adviser) throw new StillroomError("invalid_settings", NO_MODEL);
    const scopeKey = scopeKeyOf(scope);
    const tally = await withCatalog(indexes, async (catalog) => {
      const all = level === 1 ? materialOf(catalog, scopeKey) : lessonsOn(catalog, scopeKey);
      const material = all.filter(({ note }) => isVisible(session, note)).slice(0, limit);
      if (material.length < 2) return { reviewed: 0, reflected: 0, proposed: 0 };
      const proposals = await propose(adviser, scopeKey, material);
      if (!proposals) throw new StillroomError("model_unavailable", adviser.problem ?? UNFIT);
      return {
        reviewed: material.length,
        ...(await transactAs(session, () => keepProposals(catalog, proposals, run))),
      };
    }).finally(() => adviser.close());
    await recordAs(session, [{ event: "reflect", run: run.id, scope, level, trigger: screen.text(trigger) }]);
    return { run: run.id, ...tally };
  },
});

function lessonsOn(catalog: Catalog, scopeKey: ScopeKey): Material[] {
  return catalog
    .entries(scopeKey, "working")
    .filter(({ note }) => (note.kind === "insight" || note.kind === "procedure") && isCurrent(note))
    .sort((a, b) => b.note.time.localeCompare(a.note.time))
    .slice(0, MAX_LESSONS)
    .flatMap(({ note, data }) => data.points.slice(0, 1).map((point) => ({ ...point, note })));
}
