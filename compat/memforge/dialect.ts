import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { jsonBody, type Operation } from "../../memory/public.js";
import type { Dialect, Failure } from "../dialect.js";
import { reloader } from "./admin.js";
import { isStoreRoute, LacksScope, memforgeAuthenticator } from "./auth.js";
import { restore } from "./cold.js";
import { finishCycle } from "./cycle.js";
import { createDream } from "./dreams.js";
import { readExport } from "./lines.js";
import { act, given } from "./request.js";
import { AGENT, ROUTES, UNOFFERED } from "./routes.js";
import { mountStoreDreams } from "./store-dreams.js";
import { memforgeTools } from "./tools.js";
import { exportAll, importAll, importRequest } from "./transfer.js";
import { subscriptions } from "./webhooks.js";

export const dialect: Dialect = {
  authenticator: memforgeAuthenticator,
  mountOpen(app, server) {
    app.get("/health", (context) => context.json({ status: "ok", ts: new Date().toISOString() }));
    app.post("/admin/config/reload", server.limitedBody, reloader(server));
  },
  mount(app) {
    // These four differ from the rest in their request or reply, and so come first.
    app.post(`${AGENT}/restore`, async (context) => {
      // Here a namespace moves the memory, which a client's standing header should not.
      const input = { ...given(await jsonBody(context)), ...context.req.param() };
      return context.json(ok(await act(restore, context.var.session, input)));
    });
    app.post(`${AGENT}/dreams`, async (context) => {
      const run: { id: string } = Object(await ask(context, createDream, await jsonBody(context)));
      return context.json(ok(run), 202, { location: `${context.req.path}/${run.id}` });
    });
    app.get(`${AGENT}/export`, async (context) =>
      context.body(String(await ask(context, exportAll)), 200, { "content-type": "application/x-ndjson" }),
    );
    app.post(`${AGENT}/import`, async (context) =>
      context.json(ok(await ask(context, importAll, importRequest(await context.req.text())))),
    );
    for (const [method, path, verb] of ROUTES) {
      app[method](`${AGENT}/${path}`, async (context) =>
        context.json(ok(await ask(context, verb, method === "post" ? await jsonBody(context) : {}))),
      );
    }
    mountStoreDreams(app);
  },
  unoffered: UNOFFERED,
  openApi: {
    path: "/api/spec.json",
    title: "MemForge, as Stillroom serves it",
    error: z.object({ ok: z.literal(false), error: z.string() }),
    routes: ROUTES.map(([method, path, verb]) => ({ ...verb, method, path: `${AGENT}/${path}` })),
  },
  refuse,
  tools: memforgeTools,
  readExport,
  finishSleep: finishCycle,
  subscriptions,
};

const ok = (data: unknown): object => ({ ok: true, data });

/** A field of the body beats the query string, and that beats a header. */
function ask({ req, var: { session } }: Context, verb: Operation, body: unknown = {}): Promise<unknown> {
  const headers = { namespace: req.header("x-memforge-namespace"), session_id: req.header("x-memforge-session-id") };
  return act(verb, session, { ...given(headers, ""), ...given(req.query(), ""), ...given(body), ...req.param() });
}

function refuse(context: Context, { status: ours, message, error }: Failure): Response {
  // MemForge has no 409. What is locked, or was being edited, can be tried again.
  const status: ContentfulStatusCode = ours === 409 ? 503 : ours;
  if (error instanceof LacksScope) return context.json({ ok: false, error: message, required_scope: error.scope }, 403);
  if (!isStoreRoute(context)) return context.json({ ok: false, error: message }, status);
  const type = status === 404 ? "not_found_error" : status < 500 ? "invalid_request_error" : "api_error";
  return context.json({ type: "error", error: { type, message } }, status);
}
