import type { Change } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import { appendJournal } from "../../notes/journal.js";
import type { Run, Tally } from "../../notes/run.js";
import { isWithin, type ScopeKey, scopeOf } from "../../notes/scope.js";
import { makeChanges } from "../../store/edit.js";
import type { Catalog } from "../catalog/catalog.js";
import { follow, withCatalog } from "../catalog/follow.js";
import { markOutdated } from "../facts/marks.js";
import { Adviser } from "../model/adviser.js";
import { consult, reflectOnScopes } from "../model/consult.js";
import { draftOf, sessionsOf } from "./candidates.js";
import { promotion, strengthening } from "./changes.js";
import { planScope, type Verdict } from "./plan.js";
import { reasonsOf, scoreOf } from "./signals.js";

const OUTCOMES: Record<Verdict["fate"], string> = {
  promote: "promoted",
  strengthen: "strengthened",
  review: "for review",
  known: "already known",
  declined: "declined before",
  weak: "too weak",
};

/** Turns what lasts in new session notes into working notes, then marks the facts that have changed. */
export function promote(indexes: Indexes, run: Run): Promise<Tally> {
  const job = async (catalog: Catalog, problems: string[]): Promise<Tally> => {
    const tally = { counts: Object.fromEntries(Object.values(OUTCOMES).map((outcome) => [outcome, 0])), problems };
    const adviser = await Adviser.open(indexes.settings, run);
    try {
      const pending = catalog.pending("promote", dayOf(run.now));
      for (const scopeKey of pending.items.filter((item) =>
        isWithin(scopeOf(item), { ...run.scope, session: undefined }),
      )) {
        run.signal?.throwIfAborted();
        const isDone = await promoteScope(catalog, scopeKey, run, tally, adviser);
        if (isDone && !run.dryRun && !run.scope?.session) pending.finish(scopeKey);
      }
      await follow(catalog, { signal: run.signal });
      Object.assign(tally.counts, await markOutdated(catalog, run, "promote"));
      if (adviser && indexes.settings.promote.reflect)
        Object.assign(tally.counts, await reflectOnScopes(adviser, catalog, run));
      if (adviser) tally.counts["model tokens"] = adviser.tokens;
      if (adviser?.isFit === false) tally.counts["model set aside for misjudging a control question"] = 1;
      if (adviser?.problem) problems.push(adviser.problem);
      return tally;
    } finally {
      await adviser?.close();
    }
  };
  return withCatalog(indexes, job, { signal: run.signal });
}

/** False if something on the scope must be tried again. */
async function promoteScope(
  catalog: Catalog,
  scopeKey: ScopeKey,
  run: Run,
  tally: Tally,
  adviser?: Adviser,
): Promise<boolean> {
  const { indexes } = catalog;
  const plan = (): Verdict[] =>
    planScope(catalog, scopeKey).filter(({ candidate }) =>
      candidate.occurrences.some(({ source }) => isWithin(source.scope, run.scope)),
    );
  const { verdicts, entries, isComplete } = adviser
    ? await consult(adviser, catalog, scopeKey, plan(), run)
    : { verdicts: plan(), entries: [], isComplete: true };
  let isDone = await act(indexes, verdicts, run, tally);
  if (entries.length === 0) return isDone && isComplete;

  // The notes first: a candidate that is journalled as a paraphrase of a missing note counts as deleted.
  await appendJournal(indexes.settings.paths, entries, run.now);
  await indexes.refresh([]);
  if (entries.some((entry) => entry.event === "judge" && entry.same)) {
    isDone &&= await act(
      indexes,
      plan().filter(({ fate }) => fate === "strengthen"),
      run,
      tally,
    );
  }
  return isDone && isComplete;
}

async function act(
  indexes: Indexes,
  verdicts: readonly Verdict[],
  run: Run,
  { counts, problems }: Tally,
): Promise<boolean> {
  const changes = new Map<string, Change>();
  let isDone = true;
  for (const verdict of verdicts) {
    run.explain(explanationOf(verdict));
    try {
      const change = await changeOf(indexes, verdict, run.now);
      // Two candidates may repeat one note. The second is counted on the next run.
      if (change && changes.has(change.path)) isDone = false;
      else {
        if (change) changes.set(change.path, change);
        counts[OUTCOMES[verdict.fate]] = (counts[OUTCOMES[verdict.fate]] ?? 0) + 1;
      }
    } catch (error) {
      if (!(error instanceof StillroomError)) throw error;
      problems.push(`${"note" in verdict ? verdict.note.path : ""}: ${error.message}`);
    }
  }
  const left = run.dryRun
    ? []
    : await makeChanges(indexes, [...changes.values()], { actor: "promote", run: run.id, now: run.now });
  problems.push(...left.map((change) => `${change.path} changed meanwhile, so it waits for the next run.`));
  return isDone && left.length === 0;
}

function changeOf({ settings }: Indexes, verdict: Verdict, now: Date): Promise<Change> | undefined {
  const { candidate } = verdict;
  if (verdict.fate === "promote")
    return promotion(settings, draftOf(candidate), now, sessionsOf(candidate.occurrences));
  return verdict.fate === "strengthen" ? strengthening(verdict.note, candidate, verdict.sessions) : undefined;
}

function explanationOf(verdict: Verdict): string {
  const { ids, statement, signals, best } = verdict.candidate;
  // What was forgotten is not shown again.
  if (verdict.fate === "declined") return `declined before ${ids[0]}`;
  const why =
    "note" in verdict ? `repeats ${verdict.note.file}` : `${scoreOf(signals)}: ${reasonsOf(signals).join(", ")}`;
  return `${OUTCOMES[verdict.fate]} ${ids[0]} "${statement}" (${why}) from ${best.source.file}:${best.line}`;
}
