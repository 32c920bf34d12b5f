import { z } from "zod";
import { jsonBody, parseInput, perform, type Session, sleeps } from "../../memory/public.js";
import type { DialectApp } from "../dialect.js";
import { cancelRun, createDreamIn, dreamFields, dreamRun, errorOf, isDream, usageOf } from "./dreams.js";
import { agentInput, given } from "./request.js";
import { type Run, sessionsOf } from "./runs.js";

// `/v1/dreams`, where a memory store is an agent. It takes MemForge's request, and the one that Anthropic's SDK sends.

const flatInput = z.strictObject({ ...dreamFields, memory_store_id: agentInput, model: dreamFields.model.unwrap() });

const sdkInput = z.strictObject({
  inputs: z
    .array(
      z.discriminatedUnion("type", [
        z.object({ type: z.literal("memory_store"), memory_store_id: agentInput }),
        z.object({ type: z.literal("sessions"), session_ids: dreamFields.session_ids.unwrap() }),
      ]),
    )
    .refine((inputs) => inputs.filter(({ type }) => type === "memory_store").length === 1, "name one memory store"),
  model: z.union([flatInput.shape.model, z.object({ id: flatInput.shape.model }).transform(({ id }) => id)]),
  instructions: dreamFields.instructions,
  output_behavior: z.object({ type: z.literal("update_existing", "only update_existing is supported") }).optional(),
});

export function mountStoreDreams(app: DialectApp): void {
  app.post("/v1/dreams", async (context) =>
    context.json(shown(await start(context.var.session, given(await jsonBody(context))))),
  );
  app.get("/v1/dreams", async (context) => {
    const { runs } = await perform(sleeps, context.var.session, { limit: 500 });
    const statuses = context.req.queries("statuses[]") ?? context.req.queries("statuses");
    const listed = runs.filter((run) => isDream(run) && (statuses?.includes(run.status) ?? true));
    return context.json({ data: listed.map(sdkDreamOf), next_page: null });
  });
  app.get("/v1/dreams/:id", async (context) =>
    context.json(shown(await dreamRun(context.var.session, context.req.param("id")))),
  );
  app.post("/v1/dreams/:id/cancel", async (context) =>
    context.json(shown(await cancelRun(context.var.session, context.req.param("id")))),
  );
}

function start(session: Session, body: Record<string, unknown>): Promise<Run> {
  if (!("inputs" in body)) {
    const { memory_store_id, ...rest } = parseInput(flatInput, body);
    return createDreamIn(session, { ...rest, agent_id: memory_store_id });
  }
  const { inputs, model, instructions } = parseInput(sdkInput, body);
  const [agent_id] = inputs.flatMap((input) => (input.type === "memory_store" ? input.memory_store_id : []));
  const ids = inputs.flatMap((input) => (input.type === "sessions" ? input.session_ids : []));
  return createDreamIn(
    session,
    { agent_id, model, instructions, session_ids: ids.length > 0 ? ids : undefined },
    { shape: "sdk" },
  );
}

/** The two shapes give `type` and `model` differently, so a run keeps that of its request. */
const shown = (run: Run): object => (run.labels.shape === "sdk" ? sdkDreamOf(run) : flatDreamOf(run));

/** A dream changes its store in place, so that is its output too. */
function flatDreamOf(run: Run): object {
  const { id, status, scope, labels } = run;
  return {
    id,
    object: "dream",
    type: "memory_dream",
    status,
    memory_store_id: scope.agent,
    output_memory_store_id: status === "completed" ? scope.agent : null,
    session_ids: sessionsOf(run) ?? null,
    model: labels.model,
    instructions: labels.instructions ?? null,
    created_at: run.created,
    started_at: run.started ?? null,
    completed_at: run.finished ?? null,
    usage: usageOf(run),
    error: errorOf(run),
  };
}

function sdkDreamOf(run: Run): object {
  const { id, status, scope, labels } = run;
  const store = { type: "memory_store", memory_store_id: scope.agent };
  const session_ids = sessionsOf(run);
  return {
    id,
    type: "dream",
    status,
    inputs: session_ids ? [store, { type: "sessions", session_ids }] : [store],
    outputs: run.started ? [store] : [],
    output_behavior: { ...store, type: "update_existing" },
    model: { id: labels.model },
    instructions: labels.instructions ?? null,
    session_id: null,
    created_at: run.created,
    ended_at: run.finished ?? null,
    archived_at: null,
    usage: { ...usageOf(run), cache_creation_input_tokens: 0, cache_read_input_tokens: 0 },
    error: status === "failed" ? { type: "internal_error", message: errorOf(run) } : null,
  };
}
