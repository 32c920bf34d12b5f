import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { jsonBody, type Operation, parseInput } from "../../memory/public.js";
import type { Dialect, DialectApp, Failure } from "../dialect.js";
import { add, consolidate } from "./add.js";
import { reloader } from "./admin.js";
import { isStoreRoute, LacksScope, memforgeAuthenticator } from "./auth.js";
import { clear, cold, restore } from "./cold.js";
import * as dreaming from "./dreams.js";
import { dedupEntities, entities, graph, hints } from "./graph.js";
import { conflicts, health, resume, stats } from "./health.js";
import { metaReflect, procedures, reflect, reflections } from "./lessons.js";
import { readExport } from "./lines.js";
import { activeRecall, feedback, query, timeline } from "./query.js";
import { act, given, Unoffered } from "./request.js";
import { sleep } from "./sleep.js";
import { memforgeTools } from "./tools.js";
import { exportAll, importAll, importRequest } from "./transfer.js";
import { subscriptions } from "./webhooks.js";

const AGENT = "/memory/:agent_id";

const GOT: Record<string, Operation> = {
  ...{ query, timeline, stats, health, reflections, procedures, entities, graph, resume, cold, conflicts },
  ...{ dreams: dreaming.dreams, "dreams/:run_id": dreaming.dreamStatus },
};
const POSTED: Record<string, Operation> = {
  ...{ add, consolidate, clear, sleep, reflect, feedback, hints },
  ...{ "meta-reflect": metaReflect, "dedup-entities": dedupEntities, "active-recall": activeRecall },
  "dreams/:run_id/cancel": dreaming.cancelDream,
};
const REST = [
  ...["sleep/advisory", "epistemic", "explain", "causal", "predict", "principles", "abstractions", "bootstrap"],
  ...["drift", "roles", ":warm_id/validity", "procedures/:id/outcome", "namespaces", "anthropic"],
];

export const dialect: Dialect = {
  authenticator: memforgeAuthenticator,
  mountOpen(app, server) {
    app.get("/health", (context) => context.json({ status: "ok", ts: new Date().toISOString() }));
    app.post("/admin/config/reload", server.limitedBody, reloader(server));
  },
  mount(app) {
    for (const [path, verb] of Object.entries(GOT)) {
      app.get(`${AGENT}/${path}`, async (context) => context.json(ok(await ask(context, verb))));
    }
    for (const [path, verb] of Object.entries(POSTED)) {
      app.post(`${AGENT}/${path}`, async (context) =>
        context.json(ok(await ask(context, verb, await jsonBody(context)))),
      );
    }
    app.post(`${AGENT}/restore`, async (context) => {
      // Here a namespace moves the memory, which a client's standing header should not.
      const input = { ...given(await jsonBody(context)), ...context.req.param() };
      return context.json(ok(await act(restore, context.var.session, input)));
    });
    app.post(`${AGENT}/dreams`, async (context) => {
      const run: { id: string } = Object(await ask(context, dreaming.createDream, await jsonBody(context)));
      return context.json(ok(run), 202, { location: `${context.req.path}/${run.id}` });
    });
    app.get(`${AGENT}/export`, async (context) =>
      context.body(String(await ask(context, exportAll)), 200, { "content-type": "application/x-ndjson" }),
    );
    app.post(`${AGENT}/import`, async (context) =>
      context.json(ok(await ask(context, importAll, importRequest(await context.req.text())))),
    );
    mountStoreDreams(app);
  },
  unoffered: Object.fromEntries(
    [...REST.map((path) => `${AGENT}/${path}/*`), "/pool/*"].map((path) => [path, "Stillroom does not offer this."]),
  ),
  refuse,
  tools: memforgeTools,
  readExport,
  subscriptions,
};

const ok = (data: unknown): object => ({ ok: true, data });

/** A field of the body beats the query string, and that beats a header. */
function ask({ req, var: { session } }: Context, verb: Operation, body: unknown = {}): Promise<unknown> {
  const headers = { namespace: req.header("x-memforge-namespace"), session_id: req.header("x-memforge-session-id") };
  return act(verb, session, { ...given(headers, ""), ...given(req.query(), ""), ...given(body), ...req.param() });
}

function mountStoreDreams(app: DialectApp): void {
  const { cancelRun, dreamInStore, dreamRun, storeDreamInput, storeDreamOf } = dreaming;
  app.post("/v1/dreams", async (context) => {
    const input = parseInput(storeDreamInput, given(await jsonBody(context)));
    return context.json(storeDreamOf(await dreamInStore(context.var.session, input)));
  });
  app.get("/v1/dreams/:id", async (context) =>
    context.json(storeDreamOf(await dreamRun(context.var.session, context.req.param("id")))),
  );
  app.post("/v1/dreams/:id/cancel", async (context) =>
    context.json(storeDreamOf(await cancelRun(context.var.session, context.req.param("id")))),
  );
}

function refuse(context: Context, { status: ours, message, error }: Failure): Response {
  // MemForge has no 409. What is locked, or was being edited, can be tried again.
  const status: ContentfulStatusCode = error instanceof Unoffered ? 501 : ours === 409 ? 503 : ours;
  if (error instanceof LacksScope) return context.json({ ok: false, error: message, required_scope: error.scope }, 403);
  if (!isStoreRoute(context)) return context.json({ ok: false, error: message }, status);
  const type = status === 404 ? "not_found_error" : status < 500 ? "invalid_request_error" : "api_error";
  return context.json({ type: "error", error: { type, message } }, status);
}
