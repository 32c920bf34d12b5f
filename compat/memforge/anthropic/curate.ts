import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import {
  DAY_MS,
  dialectState,
  type Progress,
  type Session,
  StillroomError,
  settingsOf,
} from "../../../memory/public.js";
import { isAnthropicSession, sessionsOf } from "../runs.js";
import { ofAgent } from "../tiers.js";
import { Anthropic, type RemoteDream, Unreachable } from "./client.js";
import { mostImportant, PUSHED, pull, push, type Synced } from "./sync.js";

export const DEFAULT_MODEL = "claude-sonnet-4-6";

const FALLBACK = "anthropic_unavailable_local_fallback";
const DEFAULT_BUDGET_MICROS = 5_000_000;
/** Millionths of a dollar for each token. These are estimates for the budget, and no bill. */
const PRICES = { opus: { input: 15, output: 75 }, other: { input: 3, output: 15 } };
const POLL = { firstMs: 250, mostMs: 10_000, forMs: 30 * 60_000 };

/** What an agent's dreams at Anthropic have cost in the last day. */
const spending = dialectState("memforge-spending", z.object({ timeMs: z.number(), micros: z.number() }));
const isRecent = ({ timeMs }: { timeMs: number }): boolean => Date.now() - timeMs < DAY_MS;

/**
 * Has Anthropic's Dreams curate the session's memories, and takes in what it changed or added. If the service is out of
 * reach, the run still completes with what was done here. Any other failure fails it.
 */
export async function curate(outer: Session, session: Session, progress: Progress): Promise<void> {
  const { run, label } = progress;
  const { env } = settingsOf(session);
  const agent = ofAgent(outer, { agent_id: run.scope.agent ?? "" });
  if (env.DREAMS_KILL_SWITCH === "true") return label({ dreamError: FALLBACK });
  try {
    await refuseIfOverBudget(agent);
    await dreamThere(agent, session, progress);
  } catch (error) {
    if (!(error instanceof StillroomError)) throw error;
    await label({ dreamError: error instanceof Unreachable ? FALLBACK : error.message });
    if (!(error instanceof Unreachable)) throw error;
  }
}

async function refuseIfOverBudget(agent: Session): Promise<void> {
  const budget = Number(settingsOf(agent).env.DREAMS_BUDGET_USD_MICROS?.trim() || DEFAULT_BUDGET_MICROS);
  if (Number.isNaN(budget)) throw new StillroomError("invalid_settings", "DREAMS_BUDGET_USD_MICROS is not a number.");
  const spent = (await spending.read(agent)).filter(isRecent).reduce((sum, { micros }) => sum + micros, 0);
  if (spent < budget) return;
  const message = `This agent has spent its budget for a day: ${spent} of DREAMS_BUDGET_USD_MICROS=${budget}.`;
  throw new StillroomError("rate_limited", message);
}

async function dreamThere(agent: Session, session: Session, { run, signal, label }: Progress): Promise<void> {
  const { env } = settingsOf(session);
  const { model = DEFAULT_MODEL, instructions } = run.labels;
  const client = new Anthropic(env, signal);
  const store = await client.createStore(`dream ${run.id}`);
  const synced: Synced = {};
  await label({ inputStore: store });
  await push(session, { client, store, synced }, await mostImportant(session, PUSHED));
  const session_ids = sessionsOf(run)?.filter(isAnthropicSession) ?? [];
  const transcripts = session_ids.length > 0 ? [{ type: "sessions", session_ids }] : [];
  const inputs = [{ type: "memory_store", memory_store_id: store }, ...transcripts];
  let dream = await client.startDream({ inputs, model, instructions: instructions || undefined });
  await label({ externalDream: dream.id });
  try {
    const deadline = Date.now() + POLL.forMs;
    for (let ms = POLL.firstMs; isUnderWay(dream) && Date.now() < deadline; ms = Math.min(ms * 2, POLL.mostMs)) {
      await pause(ms, undefined, { signal });
      dream = await client.dream(dream.id);
    }
  } finally {
    // A dream that nobody waits for would go on costing money.
    if (isUnderWay(dream)) dream = await new Anthropic(env).cancelDream(dream.id).catch(() => dream);
    const { tokensIn, tokensOut, micros } = costOf(dream, model);
    await spending.change(agent, (all) => [...all.filter(isRecent), { timeMs: Date.now(), micros }]);
    await label({ externalIn: String(tokensIn), externalOut: String(tokensOut), cost: String(micros) });
  }

  const output = dream.outputs[0]?.memory_store_id;
  if (dream.status !== "completed" || !output) {
    throw new StillroomError(
      "unavailable",
      `The dream at Anthropic did not complete: ${dream.error?.message ?? dream.status}`,
    );
  }
  await label({ outputStore: output });
  // `merge`, so that a memory which was corrected here meanwhile keeps its correction.
  await label({ curated: String(await pull(session, await client.files(output, "full"), synced, "merge")) });
}

const isUnderWay = ({ status }: RemoteDream): boolean => status === "pending" || status === "running";

function costOf({ usage }: RemoteDream, model: string): { tokensIn: number; tokensOut: number; micros: number } {
  const { input, output } = model.includes("opus") ? PRICES.opus : PRICES.other;
  const tokensIn = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  return { tokensIn, tokensOut: usage.output_tokens, micros: tokensIn * input + usage.output_tokens * output };
}
