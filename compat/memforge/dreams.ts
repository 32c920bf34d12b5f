import { z } from "zod";
import {
  cancelSleep,
  parseInput,
  perform,
  RUN_STATUSES,
  type Session,
  StillroomError,
  settingsOf,
  sleepStatus,
  sleeps,
} from "../../memory/public.js";
import { refuseUnlessConfigured } from "./anthropic/client.js";
import { DEFAULT_MODEL } from "./anthropic/curate.js";
import { cycleInput, startCycle } from "./cycle.js";
import { countInput, sessionInput, verb } from "./request.js";
import { isAnthropicSession, numberIn, type Run, resultOf, sessionsOf, tokensOf } from "./runs.js";
import { DEFAULT, ofAgent } from "./tiers.js";

const sourceInput = z.enum(["local", "anthropic"]);
export const dreamFields = {
  session_ids: z.array(sessionInput).max(100).optional(),
  model: z.string().min(1).max(256).optional(),
  instructions: z.string().max(4096).optional(),
};
const runInput = { run_id: z.string().min(1).max(256) };

/** A dream is a run of `sleep` that has a `namespace` among its labels. */
export const isDream = ({ labels, scope }: Run): boolean => labels.namespace !== undefined && scope.agent !== undefined;

/** The writer's tokens are counted together, as input. */
export function usageOf(run: Run): { input_tokens: number; output_tokens: number } {
  return { input_tokens: tokensOf(run) + numberIn(run, "externalIn"), output_tokens: numberIn(run, "externalOut") };
}

export const errorOf = ({ labels, error }: Run): string | null => labels.dreamError ?? error ?? null;

const sourceOf = ({ labels }: Run): string => labels.source ?? "local";

function dreamOf(run: Run): { id: string } & Record<string, unknown> {
  const { id, status, scope, labels } = run;
  return {
    id,
    agent_id: scope.agent,
    namespace: labels.namespace,
    session_ids: sessionsOf(run) ?? null,
    model: labels.model,
    instructions: labels.instructions ?? null,
    status,
    source: sourceOf(run),
    output_mode: "in_place",
    output_namespace: null,
    input_warm_ids: null,
    external_dream_id: labels.externalDream ?? null,
    external_memory_store_id: labels.inputStore ?? null,
    external_output_store_id: labels.outputStore ?? null,
    usage_in_tokens: usageOf(run).input_tokens,
    usage_out_tokens: usageOf(run).output_tokens,
    cost_usd_micros: numberIn(run, "cost"),
    sleep_cycle_result: status === "completed" ? resultOf(run) : null,
    error: errorOf(run),
    cancel_requested_at: run.cancelRequested ?? null,
    created_at: run.created,
    started_at: run.started ?? null,
    completed_at: run.finished ?? null,
  };
}

export async function dreamRun(session: Session, id: string): Promise<Run> {
  const run = await perform(sleepStatus, session, { id });
  if (isDream(run)) return run;
  throw new StillroomError("not_found", "There is no such run.");
}

export async function cancelRun(session: Session, id: string): Promise<Run> {
  return perform(cancelSleep, session, { id: (await dreamRun(session, id)).id });
}

export const createDream = verb(
  "write",
  "Start a sleep cycle in the background, and get its run.",
  {
    ...dreamFields,
    source: sourceInput.default("local"),
    output_mode: z.literal("in_place", "only in_place is supported").optional(),
    sleep: cycleInput.prefault({}),
  },
  async (outer, input): Promise<{ id: string }> => dreamOf(await createDreamIn(outer, input)),
);

export function createDreamIn(outer: Session, request: object, more: Record<string, string> = {}): Promise<Run> {
  const { agent_id, namespace, session_ids, model, instructions, source, sleep } = parseInput(
    createDream.input,
    request,
  );
  const { env, writer } = settingsOf(outer);
  if (source === "anthropic") refuseUnlessConfigured(env);
  // The server's key opens every session of its workspace.
  if (source === "anthropic" && session_ids?.some(isAnthropicSession) && Object.keys(outer.caller.scope).length > 0) {
    throw new StillroomError("forbidden", "A token with a scope may not name sessions that are at Anthropic.");
  }
  const usualModel = source === "anthropic" ? env.DREAMS_MODEL || DEFAULT_MODEL : (writer.model ?? "none");
  const labels = {
    ...more,
    source,
    namespace: namespace ?? DEFAULT,
    model: model ?? usualModel,
    ...(session_ids && { sessions: session_ids.join(" ") }),
    ...(instructions !== undefined && { instructions }),
  };
  return startCycle(outer, { agent_id, namespace }, sleep, { labels });
}

export const dreamStatus = verb("read", "How a dream run stands.", runInput, async (outer, { agent_id, run_id }) =>
  dreamOf(await dreamRun(ofAgent(outer, { agent_id }), run_id)),
);

export const cancelDream = verb("write", "Cancel a dream run.", runInput, async (outer, { agent_id, run_id }) =>
  dreamOf(await cancelRun(ofAgent(outer, { agent_id }), run_id)),
);

export const dreams = verb(
  "read",
  "List an agent's dream runs, newest first.",
  {
    status: z.enum(RUN_STATUSES).optional(),
    // MemForge also lists each push and pull as a run. Here they are not runs, so those two find none.
    source: z.enum([...sourceInput.options, "bridge_pull", "bridge_push"]).optional(),
    limit: countInput(50, 500),
    offset: countInput(0, Number.MAX_SAFE_INTEGER, 0),
  },
  async (outer, { agent_id, status, source, limit, offset }) => {
    const found = await perform(sleeps, ofAgent(outer, { agent_id }), { status, limit: 500 });
    const runs = found.runs.filter((run) => isDream(run) && (!source || sourceOf(run) === source));
    return { runs: runs.slice(offset, offset + limit).map(dreamOf), total: runs.length };
  },
);
