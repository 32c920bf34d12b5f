import type { Context, Handler } from "hono";
import { z } from "zod";
import { jsonBody, requestFields } from "../../memory/public.js";
import type { Dialect } from "../dialect.js";
import { type Verb, verb } from "../verb.js";
import { auditRows, revert } from "./audit.js";
import { readDatabase } from "./database.js";
import { exportBundle } from "./export.js";
import { addEdge, rebuildGraph, subgraph } from "./graph.js";
import { importBundle } from "./import.js";
import { forgetOne, list, rate } from "./memories.js";
import { recall } from "./recall.js";
import { rememberBatch, rememberOne } from "./remember.js";
import { dream, sleep } from "./sleep.js";
import { loopTools } from "./tools.js";
import { wikiVersions } from "./versions.js";

/** The routes outside `/api/v1`, which its web page and hooks call, differ only in a name and a shape. */
const pageRecall = verb("read", z.looseObject({ query: z.string() }), (session, { query, ...rest }) =>
  recall(session, { limit: 10, ...rest, q: query }),
);
const pageList = verb(
  "read",
  z.looseObject({}),
  async (session, given) => (await list(session, { limit: 200, ...given })).memories,
);

/** `required` is a query parameter whose absence is a 422. */
type Route = [method: "get" | "post" | "delete", path: string, verb: Verb<object>, summary: string, required?: string];

const ROUTES: readonly Route[] = [
  ["post", "/api/v1/memories", rememberOne, "Store a memory. A repeat of its `external_id` updates it."],
  ["post", "/api/v1/memories:batch", rememberBatch, "Store up to 500 memories."],
  ["get", "/api/v1/memories", list, "List memories, newest first."],
  ["get", "/api/memories", pageList, "List memories as a bare array, with the parameters of `/api/v1/memories`."],
  ["get", "/api/v1/recall", recall, "Search memories, wiki pages and entities.", "q"],
  ["get", "/api/recall", pageRecall, "Search, with the parameters of `/api/v1/recall` and `query` for `q`.", "query"],
  ["post", "/api/v1/memories/feedback", rate, "Say whether a memory helped, by its `external_id`."],
  ["post", "/api/v1/memories/:id/feedback", rate, "Say whether a memory helped."],
  ["delete", "/api/v1/memories", forgetOne, "Forget a memory, by its `external_id`.", "external_id"],
  ["delete", "/api/v1/memories/:id", forgetOne, "Forget a memory."],
  ["delete", "/api/memories/:id", forgetOne, "Forget a memory."],
  ["post", "/api/v1/graph/edges", addEdge, "State how two entities are related."],
  ["get", "/api/v1/graph/subgraph", subgraph, "The edges around the entities that a query names.", "q"],
  ["post", "/api/v1/graph/rebuild", rebuildGraph, "Count the graph's mentions. It is always current."],
  ["post", "/api/v1/cognitive/sleep", sleep, "Find memories that are stale, of low value or duplicates."],
  ["get", "/api/v1/cognitive/audit", auditRows, "List what sleep has suggested and done."],
  ["post", "/api/v1/cognitive/audit/revert", revert, "Put back what a sleep retired."],
  ["post", "/api/v1/dream", dream, "Expire old memories of low worth, and replace duplicates."],
  ["post", "/api/v1/export", exportBundle, "Write a bundle to a folder on the server."],
  ["post", "/api/v1/import", importBundle, "Load a bundle from a folder on the server."],
  ["get", "/api/v1/wiki/versions", wikiVersions, "List the versions of wiki pages, newest first."],
];

export const dialect: Dialect = {
  mountOpen(app) {
    app.on("GET", ["/api/healthz", "/api/readyz"], (context) => context.json({ status: "ok", ts: Date.now() / 1000 }));
  },
  mount(app) {
    for (const [method, path, act, , required] of ROUTES) {
      // A plain colon would begin a parameter.
      const pattern = path.replace("memories:batch", ":batch{memories:batch}");
      app[method](pattern, method === "post" ? fromBody(act) : fromQuery(act, required));
    }
  },
  unoffered: {
    "/api/v1/fork":
      "Stillroom makes no forks: it keeps every version of a page already. `GET /api/v1/wiki/versions` lists them.",
  },
  openApi: {
    path: "/openapi.json",
    title: "Loop Memory, as Stillroom serves it",
    error: z.object({ detail: z.unknown() }),
    routes: ROUTES.map(([method, path, { access, input }, summary]) => ({ method, path, summary, access, input })),
  },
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
