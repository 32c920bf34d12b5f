import type { Change } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import type { Run, Tally } from "../../notes/run.js";
import { isWithin, type ScopeKey, scopeOf } from "../../notes/scope.js";
import { transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { follow, withCatalog } from "../catalog/follow.js";
import { followHandEdits } from "../facts/hand-edits.js";
import { markOutdated } from "../facts/marks.js";
import { readSessions } from "../lessons/read.js";
import { readTurns } from "../lessons/turns.js";
import { Adviser } from "../model/adviser.js";
import { reflectOnScopes } from "../model/reflect-scopes.js";
import { draftOf } from "./candidates.js";
import { promotion, strengthening } from "./changes.js";
import { planScope, type Verdict } from "./plan.js";
import { reasonsOf, scoreOf } from "./signals.js";
import { withdrawLooseNotes } from "./upgrade.js";

const OUTCOMES: Record<Verdict["fate"], string> = {
  promote: "promoted",
  strengthen: "strengthened",
  review: "for review",
  known: "already known",
  declined: "declined before",
  weak: "too weak",
};

/**
 * Turns what lasts in new session notes into working notes: the lessons that a model finds, if one may read them, and
 * what the person stated as standing. Then it marks the facts that have changed.
 */
export function promote(indexes: Indexes, run: Run): Promise<Tally> {
  const { promote: settings } = indexes.settings;
  const job = async (catalog: Catalog, problems: string[]): Promise<Tally> => {
    const tally = { counts: Object.fromEntries(Object.values(OUTCOMES).map((outcome) => [outcome, 0])), problems };
    const adviser = await Adviser.open(indexes.settings, run);
    const catchUp = (): Promise<unknown> => follow(catalog, { signal: run.signal });
    try {
      Object.assign(tally.counts, await withdrawLooseNotes(catalog, run));
      await followHandEdits(catalog, run);
      await catchUp();
      if (adviser) await readTurns(catalog, adviser, run, tally);
      if (adviser && settings.readSessions) await readSessions(catalog, adviser, run, tally);
      await catchUp();
      await promoteStatements(catalog, run, tally);
      await catchUp();
      Object.assign(tally.counts, await markOutdated(catalog, run, "promote"));
      // While sessions wait, each run would show the model another set of notes.
      if (adviser && settings.reflect && !tally.counts["sessions waiting"]) {
        Object.assign(tally.counts, await reflectOnScopes(adviser, catalog, run));
      }
      if (adviser) tally.counts["model tokens"] = adviser.tokens;
      if (adviser?.problem && adviser.failure?.reason !== "budget") problems.push(adviser.problem);
      return tally;
    } finally {
      await adviser?.close();
    }
  };
  return withCatalog(indexes, job, { signal: run.signal });
}

async function promoteStatements(catalog: Catalog, run: Run, tally: Tally): Promise<void> {
  const pending = catalog.pending("promote", dayOf(run.now));
  for (const scopeKey of pending.items) {
    if (!isWithin(scopeOf(scopeKey), { ...run.scope, session: undefined })) continue;
    run.signal?.throwIfAborted();
    const isDone = await promoteScope(catalog, scopeKey, run, tally);
    if (isDone && !run.dryRun && !run.scope?.session) pending.finish(scopeKey);
  }
}

/** False if something in the scope must be tried again. */
async function promoteScope(catalog: Catalog, scopeKey: ScopeKey, run: Run, tally: Tally): Promise<boolean> {
  const { indexes } = catalog;
  const plan = (): Promise<Plan> => changesFor(catalog, scopeKey, run, tally);
  if (run.dryRun) return (await plan()).isComplete;
  return transact(indexes, { actor: "promote", run: run.id, now: run.now }, async (tx) => {
    const { changes, isComplete } = await plan();
    const left = await tx.tryWrite(changes);
    tally.problems.push(...left.map(({ path }) => `${path} changed meanwhile, so it waits for the next run.`));
    return isComplete && left.length === 0;
  });
}

interface Plan {
  changes: Change[];
  isComplete: boolean;
}

async function changesFor(catalog: Catalog, scopeKey: ScopeKey, run: Run, { counts, problems }: Tally): Promise<Plan> {
  const changes = new Map<string, Change>();
  let isComplete = true;
  for (const verdict of planScope(catalog, scopeKey)) {
    if (!verdict.candidate.occurrences.some(({ source }) => isWithin(source.scope, run.scope))) continue;
    run.explain(explanationOf(verdict));
    try {
      const change = await changeOf(catalog.indexes, verdict, run.now);
      // Two candidates may repeat one note. The second is counted on the next run.
      if (change && changes.has(change.path)) isComplete = false;
      else {
        if (change) changes.set(change.path, change);
        counts[OUTCOMES[verdict.fate]] = (counts[OUTCOMES[verdict.fate]] ?? 0) + 1;
      }
    } catch (error) {
      if (!(error instanceof StillroomError)) throw error;
      problems.push(`${"note" in verdict ? verdict.note.path : ""}: ${error.message}`);
    }
  }
  return { changes: [...changes.values()], isComplete };
}

async function changeOf({ settings, metadata }: Indexes, verdict: Verdict, now: Date): Promise<Change | undefined> {
  if (verdict.fate === "promote") return promotion(settings, draftOf(verdict.candidate), now);
  return verdict.fate === "strengthen" ? strengthening(metadata, verdict.note, draftOf(verdict.candidate)) : undefined;
}

function explanationOf(verdict: Verdict): string {
  const { ids, statement, signals, best } = verdict.candidate;
  // What was forgotten is not shown again.
  if (verdict.fate === "declined") return `declined before ${ids[0]}`;
  const why =
    "note" in verdict ? `repeats ${verdict.note.file}` : `${scoreOf(signals)}: ${reasonsOf(signals).join(", ")}`;
  return `${OUTCOMES[verdict.fate]} ${ids[0]} "${statement}" (${why}) from ${best.source.file}:${best.line}`;
}
