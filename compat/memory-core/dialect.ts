import { randomUUID } from "node:crypto";
import type { Context } from "hono";
import { ZodError } from "zod";
import { jsonBody, StillroomError } from "../../memory/public.js";
import type { Dialect } from "../dialect.js";
import { PREFIX, ROUTES } from "./routes.js";
import { profile, search } from "./search.js";
import { coreTools } from "./tools.js";

export const dialect: Dialect = {
  tokenHeader: "x-api-key",
  keysVariable: "MEMORY_CORE_API_KEYS",
  mountOpen(app, server) {
    app.use((context, next) => {
      const given = /^[!-~]{1,256}$/.exec(context.req.header("x-request-id") ?? "")?.[0];
      context.header("x-request-id", given ?? randomUUID());
      return next();
    });
    const health = (ok: boolean): object => ({ ok, service: "memory-core", timestamp: new Date().toISOString() });
    app.get("/health", (context) => context.json(health(true)));
    app.get("/ready", async (context) => {
      const ok = await server.isReady();
      return context.json({ ...health(ok), provider: { ok, provider: "stillroom" } }, ok ? 200 : 503);
    });
  },
  mount(app) {
    for (const [name, act] of Object.entries(ROUTES)) {
      app.post(`${PREFIX}/${name}`, async (context) =>
        context.json(await act(context.var.session, await jsonBody(context))),
      );
    }
    app.get(`${PREFIX}/search`, async (context) => context.json(await search(context.var.session, searchIn(context))));
    app.get(`${PREFIX}/profile/:tenantId/:appId/:actorId`, async (context) =>
      context.json(await profile(context.var.session, { ...context.req.query(), ...context.req.param() })),
    );
  },
  refuse(context, { status, message, error }) {
    if (status === 429)
      return context.json({ message, limitPerMin: Number(context.res.headers.get("ratelimit-limit")) }, status);
    return context.json({ message, errors: status === 400 ? faultsIn(error, message) : undefined }, status);
  },
  tools: coreTools,
};

function searchIn(context: Context): object {
  const { q: query, types, limit, minScore, ...filters } = context.req.query();
  const memoryTypes = types?.split(",").flatMap((type) => type.trim() || []);
  const numberIn = (text?: string): number | undefined => (text ? Number(text) : undefined);
  return { query, filters: { ...filters, memoryTypes }, limit: numberIn(limit), minScore: numberIn(minScore) };
}

const MAX_FAULTS = 100;

function faultsIn(error: unknown, message: string): { path: string; message: string }[] {
  if (!(error instanceof StillroomError)) return [];
  if (!(error.cause instanceof ZodError)) return [{ path: error.field ?? "", message }];
  return error.cause.issues.slice(0, MAX_FAULTS).map(({ path, message }) => ({ path: path.join("."), message }));
}
