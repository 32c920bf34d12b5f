import { z } from "zod";
import {
  cancelSleep,
  perform,
  RUN_STATUSES,
  type Session,
  StillroomError,
  settingsOf,
  sleepStatus,
  sleeps,
} from "../../memory/public.js";
import { act, agentInput, countInput, sessionInput, Unoffered, verb } from "./request.js";
import { countOf, cycleInput, type Run, resultOf, startCycle } from "./sleep.js";
import { DEFAULT, ofAgent } from "./tiers.js";

const sourceInput = z.enum(["local", "anthropic"]);
const asked = {
  session_ids: z.array(sessionInput).max(100).optional(),
  model: z.string().min(1).max(256).optional(),
  instructions: z.string().max(4096).optional(),
};
const runInput = { run_id: z.string().min(1).max(256) };

/** A dream is a run of `sleep` that has a `namespace` among its labels. */
const isDream = ({ labels, scope }: Run): boolean => labels.namespace !== undefined && scope.agent !== undefined;

/** What a run has in both of its shapes. */
function shared({ id, status, labels, created, started, finished, error }: Run): object {
  return {
    ...{ id, status, session_ids: labels.sessions?.match(/\S+/g) ?? null },
    ...{ model: labels.model, instructions: labels.instructions ?? null, error: error ?? null },
    ...{ created_at: created, started_at: started ?? null, completed_at: finished ?? null },
  };
}

function dreamOf(run: Run): { id: string } & Record<string, unknown> {
  return {
    ...shared(run),
    ...{ id: run.id, agent_id: run.scope.agent, namespace: run.labels.namespace },
    ...{ source: "local", output_mode: "in_place", output_namespace: null, input_warm_ids: null },
    ...{ external_dream_id: null, external_memory_store_id: null, external_output_store_id: null },
    ...{ usage_in_tokens: countOf(run, "model tokens"), usage_out_tokens: 0, cost_usd_micros: 0 },
    sleep_cycle_result: run.status === "completed" ? resultOf(run) : null,
    cancel_requested_at: run.cancelRequested ?? null,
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
    ...asked,
    source: sourceInput.default("local"),
    output_mode: z.literal("in_place", "only in_place is supported").optional(),
    sleep: cycleInput.prefault({}),
  },
  async (outer, { agent_id, namespace, session_ids, model, instructions, source, sleep }) => {
    if (source === "anthropic") throw new Unoffered("dreams on Anthropic's hosted service");
    const labels = {
      namespace: namespace ?? DEFAULT,
      model: model ?? settingsOf(outer).writer.model ?? "none",
      ...(session_ids && { sessions: session_ids.join(" ") }),
      ...(instructions !== undefined && { instructions }),
    };
    return dreamOf(await startCycle(outer, { agent_id, namespace }, sleep, { labels }));
  },
);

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
    source: sourceInput.optional(),
    limit: countInput(50, 500),
    offset: countInput(0, Number.MAX_SAFE_INTEGER, 0),
  },
  async (outer, { agent_id, status, source, limit, offset }) => {
    const found = await perform(sleeps, ofAgent(outer, { agent_id }), { status, limit: 500 });
    const runs = source === "anthropic" ? [] : found.runs.filter(isDream);
    return { runs: runs.slice(offset, offset + limit).map(dreamOf), total: runs.length };
  },
);

/** The body of `POST /v1/dreams`. */
export const storeDreamInput = z.strictObject({ ...asked, memory_store_id: agentInput, model: asked.model.unwrap() });

export async function dreamInStore(
  session: Session,
  { memory_store_id, ...rest }: z.output<typeof storeDreamInput>,
): Promise<Run> {
  return dreamRun(session, (await act(createDream, session, { ...rest, agent_id: memory_store_id })).id);
}

/** A run as `/v1/dreams` shows it. It changes the store in place, so that is its output too. */
export function storeDreamOf(run: Run): object {
  return {
    ...shared(run),
    ...{ object: "dream", type: "memory_dream", memory_store_id: run.scope.agent },
    output_memory_store_id: run.status === "completed" ? run.scope.agent : null,
    usage: { input_tokens: countOf(run, "model tokens"), output_tokens: 0 },
  };
}
