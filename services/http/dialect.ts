import { Hono } from "hono";
import { z } from "zod";
import { OWNER } from "../../access/caller.js";
import type { DescribedRoute, Dialect, Server } from "../../compat/dialect.js";
import type { Listed } from "../../compat/table.js";
import { StillroomError } from "../../notes/errors.js";
import { keepWebhooks } from "../keepers/webhooks.js";
import { limitedBody, sameSiteOnly } from "./app.js";
import { authenticator } from "./auth.js";
import { STATUS_FOR } from "./errors.js";
import type { App, Host } from "./host.js";
import { type Listener, listen } from "./listen.js";
import { measure } from "./metrics.js";
import { openApiDocument, type Route } from "./openapi.js";

/** Loads a dialect, and serves it on the port that settings give it, else on its usual one. */
export async function listenAs({ name, port, load }: Listed, host: Host): Promise<Listener> {
  const { dialect } = await load();
  const { indexes, log } = host;
  const { server, compat } = indexes.settings;
  const place = { host: server.host, port: compat.ports[name] ?? port, setting: `compat.ports.${name}` };
  const { url, close } = await listen(dialectApp(dialect, host), place);
  const stopping = new AbortController();
  const notify = async (): Promise<void> => {
    const receivers = dialect.subscriptions?.({ indexes, caller: OWNER }) ?? [];
    if (receivers.length > 0) await keepWebhooks(indexes, { signal: stopping.signal, log }, () => receivers);
  };
  const notifying = notify().catch(log.error);
  return {
    url,
    async close() {
      stopping.abort();
      await Promise.all([close(), notifying]);
    },
  };
}

/** A dialect's routes, behind the guards of our own API. */
export function dialectApp(dialect: Dialect, host: Host): App {
  const { refuse, tokenHeader, keysVariable = "", unoffered = {}, openApi } = dialect;
  const server = serverOf(host);
  const app: App = new Hono({ strict: false });
  app.onError((error, context) => {
    if (error instanceof StillroomError) {
      return refuse(context, { status: STATUS_FOR[error.code], message: error.message, error });
    }
    host.log.error(error);
    return refuse(context, { status: 500, message: "Stillroom failed. Its log says why.", error });
  });
  app.notFound((context) => refuse(context, { status: 404, message: "There is no such route." }));
  const metrics = measure(app);
  app.use(sameSiteOnly(host.indexes));
  dialect.mountOpen?.(app, server);
  if (openApi) app.get(openApi.path, () => Response.json(openApiDocument(openApi.routes.map(routeOf), openApi)));
  const keys = server.settings.env[keysVariable]?.split(",").flatMap((key) => key.trim() || []);
  const authenticate = dialect.authenticator?.(server) ?? authenticator(host, keys);
  app.use(async (context, next) => {
    context.set("session", await authenticate(context, (tokenHeader && context.req.header(tokenHeader)) || undefined));
    await next();
  }, server.limitedBody);
  app.get("/metrics", (context) => metrics(context.var.session));
  dialect.mount(app);
  for (const [path, message] of Object.entries(unoffered)) {
    app.all(path, (context) => refuse(context, { status: 501, message }));
  }
  return app;
}

function serverOf(host: Host): Server {
  const { indexes, log } = host;
  return {
    settings: indexes.settings,
    authenticator: (keys, callerOf) => authenticator(host, keys, callerOf),
    limitedBody: limitedBody(),
    isReady: async () => Boolean(await indexes.guarded(() => indexes.metadata.head()).catch(log.error)),
  };
}

/** A dialect's replies have no schema of their own. */
function routeOf({ method, path, summary, access, input }: DescribedRoute): Route {
  const name = `${method} ${path}`.replace(/\W+/g, "_");
  const template = path.replace(/\/:(\w+)/g, "/{$1}");
  // What the path gives, the body need not repeat.
  const inPath = (field: string): boolean => template.includes(`{${field}}`);
  const given = (shape: z.ZodRawShape): Record<string, true> =>
    Object.fromEntries(Object.keys(shape).flatMap((field) => (inPath(field) ? [[field, true]] : [])));
  const rest = input instanceof z.ZodObject ? input.partial(given(input.shape)) : input;
  return { method, path: template, id: name, name, operation: { summary, access, input: rest, output: z.unknown() } };
}
