import { z } from "zod";
import {
  correctDoubted,
  evict,
  memoriesOf,
  metadataFacet,
  notesIn,
  type Progress,
  parseInput,
  parseJson,
  type QueuedRun,
  reflectOn,
  type Session,
  type Steering,
  sleep,
  startSleep,
  type Thresholds,
} from "../../memory/public.js";
import { lastSleepOf } from "./advisory.js";
import { curate } from "./anthropic/curate.js";
import { doubtedIn } from "./certainty.js";
import { countHints } from "./hints.js";
import type { Place } from "./request.js";
import { SESSION_ID, THRESHOLDS } from "./rows.js";
import { isAnthropicSession, numberIn, sessionsOf, tokensOf } from "./runs.js";
import { inNamespace, namespaceOf, ofAgent, WARM } from "./tiers.js";

const MAX_TOKENS = 200_000;
const REFLECTED_MEMORIES = 30;

export const cycleInput = z.object({
  tokenBudget: z.int().min(1).default(100_000),
  evictionThreshold: z.number().min(0).max(1).optional().describe("Memories that score under it go cold."),
  revisionThreshold: z.number().min(0).max(1).default(THRESHOLDS.revision),
  includeReflection: z.boolean().default(true),
});

type Cycle = z.output<typeof cycleInput>;

/** Queues the jobs for an agent, and `finishCycle` after them. What was asked travels in the run's labels. */
export function startCycle(
  outer: Session,
  place: Place,
  cycle: Cycle,
  { labels = {}, waitSeconds = 0 }: { labels?: Record<string, string>; waitSeconds?: number },
): Promise<QueuedRun> {
  const request = parseInput(sleep.input, {
    jobs: ["promote", "distil", "expire"],
    maxTokens: Math.min(cycle.tokenBudget, MAX_TOKENS),
    reflect: false,
    labels: { ...labels, cycle: JSON.stringify(cycle), onlyNamespace: place.namespace ?? "" },
    waitSeconds,
  });
  return startSleep(ofAgent(outer, place), request, "memforge");
}

/** The phases that are MemForge's own. Each leaves its count in the run's labels. */
export async function finishCycle(outer: Session, progress: Progress): Promise<void> {
  const { run, signal, label } = progress;
  const { instructions, source, onlyNamespace } = run.labels;
  const cycle = cycleInput.parse(parseJson(run.labels.cycle ?? ""));
  const place = { agent_id: run.scope.agent ?? "", namespace: onlyNamespace || undefined };
  const sessions = sessionsOf(run)?.filter((id) => source !== "anthropic" || !isAnthropicSession(id)) ?? [];
  const chosen = sessions.length > 0 ? [{ any: sessions.map((id) => metadataFacet(SESSION_ID, id)) }] : [];
  const warm = ofAgent(outer, place, WARM, ...chosen);
  const steering = (): Steering => ({ instructions, signal, maxTokens: (run.maxTokens ?? MAX_TOKENS) - tokensOf(run) });
  const spend = (tokens: number): Promise<void> => label({ tokens: String(numberIn(run, "tokens") + tokens) });

  if (chosen.length === 0) await countHints(outer, place);
  const { weighed, evicted } = await evict(warm, thresholdsOf(cycle));
  const doubted = await memoriesOf(warm, doubtedIn(warm, cycle.revisionThreshold));
  await label({ scored: String(weighed), evicted: String(evicted), flagged: String(doubted.length) });

  const { corrected, tokens, problem } = await correctDoubted(ofAgent(outer, place, WARM), doubted, steering());
  await label({ revised: String(corrected), ...(problem && { modelProblem: problem }) });
  await spend(tokens);

  const since = instructions || chosen.length > 0 ? undefined : await lastSleepOf(warm);
  const changed = notesIn(warm).filter(({ modifiedAt }) => modifiedAt > (since ?? ""));
  for (const project of cycle.includeReflection ? new Set(changed.map(({ scope }) => scope.project)) : []) {
    const session = inNamespace(outer, { ...place, namespace: namespaceOf(project) }, ...chosen);
    const made = await reflectOn(session, { level: 1, limit: REFLECTED_MEMORIES, trigger: "scheduled" }, steering());
    if (made && made.reflected + made.proposed > 0) await label({ reflected: "true" });
    if (made?.problem) await label({ modelProblem: made.problem });
    await spend(made?.tokens ?? 0);
  }

  signal.throwIfAborted();
  if (source === "anthropic") await curate(outer, inNamespace(outer, place, WARM, ...chosen), progress);
}

/** Only a threshold that the request states is held against the score, so no sleep evicts for age alone by default. */
function thresholdsOf({ evictionThreshold: stated }: Cycle): Thresholds {
  return { minWorth: stated ?? 0, minImportance: Math.min(stated ?? 1, THRESHOLDS.eviction) };
}
