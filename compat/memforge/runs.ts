import type { QueuedRun } from "../../memory/public.js";

/** As in a list, a run may come without its actions. */
export type Run = Omit<QueuedRun, "actions">;

export const numberIn = ({ labels }: Run, label: string): number => Number(labels[label] ?? 0);

export const sessionsOf = ({ labels }: Run): string[] | undefined => labels.sessions?.match(/\S+/g) ?? undefined;

/** One whose transcript is at Anthropic. */
export const isAnthropicSession = (id: string): boolean => id.startsWith("sesn_");

function countOf({ reports }: Run, outcome: string): number {
  return reports.reduce((sum, { counts }) => sum + (counts[outcome] ?? 0), 0);
}

/** What the writer has taken and given, in the jobs and after them. */
export const tokensOf = (run: Run): number => countOf(run, "model tokens") + numberIn(run, "tokens");

/** No sleep of ours drops an edge, merges entities or purges the archive, so those counts are 0. */
export function resultOf(run: Run): object {
  const { scope, labels, created, started = created, finished = started } = run;
  return {
    agent_id: scope.agent,
    phase1_scores_updated: numberIn(run, "scored"),
    phase2_evicted: numberIn(run, "evicted") + countOf(run, "expired"),
    phase2_flagged_for_revision: numberIn(run, "flagged"),
    phase3_revised: numberIn(run, "revised") + numberIn(run, "curated"),
    phase3_skipped: numberIn(run, "flagged") - numberIn(run, "revised"),
    phase4_edges_invalidated: 0,
    phase4_entities_merged: 0,
    phase5_reflection: labels.reflected !== undefined,
    phase5b_cold_purged: 0,
    schemas_detected: 0,
    conflicts_resolved: countOf(run, "outdated"),
    audit_records_archived: 0,
    tokens_used: tokensOf(run),
    duration_ms: Date.parse(finished) - Date.parse(started),
    notice: labels.modelProblem && "The language model failed or ran out of tokens, so its part was cut short.",
  };
}
