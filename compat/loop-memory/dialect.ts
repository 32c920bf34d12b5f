import type { Context, Handler } from "hono";
import { jsonBody, requestFields } from "../../memory/public.js";
import type { Dialect } from "../dialect.js";
import type { Verb } from "../verb.js";
import { auditRows, revert } from "./audit.js";
import { readDatabase } from "./database.js";
import { addEdge, rebuildGraph, subgraph } from "./graph.js";
import { forgetOne, list, rate } from "./memories.js";
import { recall } from "./recall.js";
import { rememberBatch, rememberOne } from "./remember.js";
import { dream, sleep } from "./sleep.js";
import { loopTools } from "./tools.js";

export const dialect: Dialect = {
  mountOpen(app) {
    app.on("GET", ["/api/healthz", "/api/readyz"], (context) => context.json({ status: "ok", ts: Date.now() / 1000 }));
  },
  mount(app) {
    app.post("/api/v1/memories", fromBody(rememberOne));
    // A plain colon would begin a parameter.
    app.post("/api/v1/:batch{memories:batch}", fromBody(rememberBatch));
    app.get("/api/v1/memories", fromQuery(list));
    app.get("/api/v1/recall", fromQuery(recall, "q"));
    app.on("POST", ["/api/v1/memories/feedback", "/api/v1/memories/:id/feedback"], fromBody(rate));
    app.delete("/api/v1/memories", fromQuery(forgetOne, "external_id"));
    app.on("DELETE", ["/api/v1/memories/:id", "/api/memories/:id"], fromQuery(forgetOne));
    app.post("/api/v1/graph/edges", fromBody(addEdge));
    app.get("/api/v1/graph/subgraph", fromQuery(subgraph, "q"));
    app.post("/api/v1/graph/rebuild", fromBody(rebuildGraph));
    app.post("/api/v1/cognitive/sleep", fromBody(sleep));
    app.get("/api/v1/cognitive/audit", fromQuery(auditRows));
    app.post("/api/v1/cognitive/audit/revert", fromBody(revert));
    app.post("/api/v1/dream", fromBody(dream));
  },
  unoffered: Object.fromEntries(
    ["export", "import", "fork", "wiki/versions"].map((path) => [`/api/v1/${path}`, "Stillroom does not offer this."]),
  ),
  refuse: (context, { status, message }) =>
    context.json(status === 401 ? { error: message } : { detail: message }, status),
  tools: loopTools,
  readExport: readDatabase,
};

function fromBody(act: Verb<object>): Handler {
  return async (context) => reply(context, act, requestFields(await jsonBody(context)));
}

function fromQuery(act: Verb<object>, required?: string): Handler {
  return (context) => {
    if (!required || context.req.query(required) !== undefined) return reply(context, act, context.req.query());
    return context.json({ detail: [{ type: "missing", loc: ["query", required], msg: "Field required" }] }, 422);
  };
}

async function reply(context: Context, act: Verb<object>, given: object): Promise<Response> {
  return context.json(await act(context.var.session, { ...given, ...context.req.param() }));
}
