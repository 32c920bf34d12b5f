import { hasHistory, isRetired } from "../../indexers/liveness.js";
import { dayOf } from "../../notes/dates.js";
import type { NewEntry } from "../../notes/events.js";
import { appendJournal } from "../../notes/journal.js";
import type { Run } from "../../notes/run.js";
import { isWithin, type ScopeKey, scopeOf } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Verdict } from "../promote/plan.js";
import { scoreOf } from "../promote/signals.js";
import type { Adviser } from "./adviser.js";
import { judge, type Kept } from "./judge.js";
import { keepProposals } from "./proposals.js";
import { materialId, materialOf, reflect } from "./reflect.js";

export interface Consultation {
  verdicts: Verdict[];
  /** What the model decided, for the journal, so that it is asked once about each candidate. */
  entries: NewEntry[];
  /** False if a candidate is still waiting for the model. */
  isComplete: boolean;
}

/** Puts a scope's open candidates to the model, strongest first. Any that it does not answer keep the rules' verdict. */
export async function consult(
  adviser: Adviser,
  catalog: Catalog,
  scopeKey: ScopeKey,
  planned: readonly Verdict[],
  run: Run,
): Promise<Consultation> {
  const { minScore } = catalog.indexes.settings.promote;
  const kept: Kept[] = catalog
    .entries(scopeKey, "working")
    .filter(({ note, data }) => data.isBrief && !isRetired(note))
    .flatMap(({ note, data }) => data.points.slice(0, 1).map(({ text }) => ({ key: note.key, text })));
  const result: Consultation = { verdicts: [], entries: [], isComplete: true };
  for (const verdict of planned.toSorted((a, b) => scoreOf(b.candidate.signals) - scoreOf(a.candidate.signals))) {
    // Only a candidate that the model could carry over the line is worth its tokens.
    const atBest = scoreOf([...verdict.candidate.signals.filter((signal) => signal !== "dangling"), "modelKeeps"]);
    const isOpen = "isJudged" in verdict && !verdict.isJudged && atBest >= minScore;
    const judgement = isOpen ? await judge(adviser, verdict.candidate, kept) : undefined;
    if (isOpen && !judgement) result.isComplete = false;
    if (!judgement) {
      result.verdicts.push(verdict);
      continue;
    }
    const { candidate, lasts, same } = judgement;
    const [id] = candidate.ids;
    result.entries.push({
      event: "judge",
      actor: "promote",
      run: run.id,
      note: id,
      scope: scopeOf(scopeKey),
      lasts,
      same,
    });
    const ruling = same
      ? `it repeats ${same}`
      : lasts === undefined
        ? "its reply was not true to the evidence"
        : lasts
          ? "it lasts"
          : "it does not last";
    run.explain(`model on ${id}: ${ruling}`);
    if (same) continue;
    const isStrong = scoreOf(candidate.signals) >= minScore;
    if (isStrong && lasts !== false) kept.push({ key: id, text: candidate.statement });
    result.verdicts.push(
      isStrong ? { candidate, fate: lasts === false ? "review" : "promote", isJudged: true } : verdict,
    );
  }
  return result;
}

/** Has the model look across each scope whose notes have changed. What is not wholly in their words waits for review. */
export async function reflectOnScopes(adviser: Adviser, catalog: Catalog, run: Run): Promise<Record<string, number>> {
  const { indexes } = catalog;
  const pending = catalog.pending("reflect", dayOf(run.now));
  const counts = { reflected: 0, proposed: 0 };
  for (const scopeKey of pending.items.filter((item) => isWithin(scopeOf(item), run.scope))) {
    const material = materialOf(catalog, scopeKey);
    const id = materialId(scopeKey, material);
    if (material.length > 0 && !hasHistory(indexes.metadata, id)) {
      const proposals = await reflect(adviser, scopeKey, material);
      if (!proposals) continue;
      const { reflected, proposed } = await keepProposals(catalog, proposals, run);
      counts.reflected += reflected;
      counts.proposed += proposed;
      const reflection = {
        event: "reflect" as const,
        actor: "promote",
        run: run.id,
        note: id,
        scope: scopeOf(scopeKey),
      };
      await appendJournal(indexes.settings.paths, [reflection], run.now);
      await indexes.refresh([]);
    }
    pending.finish(scopeKey);
  }
  return counts;
}
