import { z } from "zod";
import {
  isOver,
  perform,
  type QueuedRun,
  sleep as runJobs,
  type Session,
  StillroomError,
  tidy,
} from "../../memory/public.js";
import { countBelow, THRESHOLDS } from "./health.js";
import { type Place, verb } from "./request.js";
import { ofAgent, WARM } from "./tiers.js";

/** As in a list, a run may come without its actions. */
export type Run = Omit<QueuedRun, "actions">;

const MAX_TOKENS = 200_000;
/** Inside the minute that MemForge's Python client waits. */
const WAIT_SECONDS = 50;
/** Of all that `tidy` looks for, these leave only low importance: worth and similarity never pass 1. */
const IMPORTANCE_ALONE = { staleDays: 0, minWorth: 2, lowValue: 0, similarity: 2, duplicates: "replace" };

export const cycleInput = z.object({
  tokenBudget: z.int().min(1).default(100_000),
  evictionThreshold: z.number().min(0).max(1).default(THRESHOLDS.eviction),
  revisionThreshold: z.number().min(0).max(1).default(THRESHOLDS.revision),
  includeReflection: z.boolean().default(true),
});

/** Evicts what is under the threshold, then starts the jobs. The run keeps the counts that the jobs do not give. */
export async function startCycle(
  outer: Session,
  place: Place,
  cycle: z.output<typeof cycleInput>,
  { labels = {}, waitSeconds = 0 }: { labels?: Record<string, string>; waitSeconds?: number },
): Promise<QueuedRun> {
  const warm = ofAgent(outer, place, WARM);
  const eviction = { ...IMPORTANCE_ALONE, minImportance: cycle.evictionThreshold, apply: true, limit: 5000 };
  const { findings } = await perform(tidy, warm, eviction);
  const evicted = findings.filter(({ finding }) => finding === "stale").length;
  const flagged = countBelow(warm, "confidence", cycle.revisionThreshold);
  return perform(runJobs, ofAgent(outer, place), {
    jobs: ["promote", "distil", "expire"],
    maxTokens: Math.min(cycle.tokenBudget, MAX_TOKENS),
    reflect: cycle.includeReflection,
    labels: { ...labels, evicted: String(evicted), flagged: String(flagged) },
    waitSeconds,
  });
}

export function countOf({ reports }: Run, outcome: string): number {
  return reports.reduce((sum, { counts }) => sum + (counts[outcome] ?? 0), 0);
}

/** No job of ours rewrites a memory, drops an edge or purges the archive, so those counts are 0. */
export function resultOf(run: Run): object {
  const { scope, labels, created, started = created, finished = started } = run;
  const flagged = Number(labels.flagged ?? 0);
  return {
    agent_id: scope.agent,
    phase1_scores_updated: countOf(run, "strengthened"),
    phase2_evicted: Number(labels.evicted ?? 0) + countOf(run, "expired"),
    phase2_flagged_for_revision: flagged,
    phase3_revised: 0,
    phase3_skipped: flagged,
    phase4_edges_invalidated: 0,
    phase4_entities_merged: 0,
    phase5_reflection: countOf(run, "reflected") + countOf(run, "proposed") > 0,
    phase5b_cold_purged: 0,
    schemas_detected: 0,
    conflicts_resolved: countOf(run, "outdated"),
    audit_records_archived: 0,
    tokens_used: countOf(run, "model tokens"),
    duration_ms: Date.parse(finished) - Date.parse(started),
  };
}

export const sleep = verb(
  "write",
  "Tend all of an agent's memories: evict, mark what is outdated, reflect and distil.",
  { ...cycleInput.shape, token_budget: z.int().min(1).optional() },
  async (outer, { agent_id, token_budget, ...cycle }) => {
    const asked = { ...cycle, tokenBudget: token_budget ?? cycle.tokenBudget };
    const run = await startCycle(outer, { agent_id }, asked, { waitSeconds: WAIT_SECONDS });
    if (run.status === "completed") return resultOf(run);
    const why = isOver(run) ? (run.error ?? "It was canceled.") : "It goes on. A dream run can be waited for.";
    throw new StillroomError("unavailable", `The sleep cycle has not completed. ${why}`);
  },
);
