import { createMcpHandler, hostHeaderValidationResponse, originValidationResponse } from "@modelcontextprotocol/server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Indexes } from "../../indexers/indexes.js";
import { createServer, type ToolSet } from "../../mcp/tool.js";
import type { Session } from "../../memory/operation.js";
import { StillroomError } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { jsonBody } from "../../notes/request.js";
import type { Log } from "../log.js";
import { authenticator, socketOf } from "./auth.js";
import { errorReply } from "./errors.js";
import type { App, Host } from "./host.js";
import { measure } from "./metrics.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/**
 * What every port has: the guards, one error shape, `/health`, `/metrics` and an MCP server at `/mcp`. Any route added
 * later needs a token where the port does. `mountOpen` adds routes that need none, and so must hold nothing of the notes.
 */
export function createApp(host: Host, tools: ToolSet, mountOpen?: (app: App) => void): App {
  const { indexes, log } = host;
  const app: App = new Hono();
  app.onError((error, context) => {
    if (!(error instanceof StillroomError)) log.error(error);
    return errorReply(context, error);
  });
  app.notFound((context) => errorReply(context, new StillroomError("not_found", "There is no such route.")));
  const metrics = measure(app);
  app.use(sameSiteOnly(indexes));
  app.get("/health", (context) =>
    context.json({ status: "ok", service: tools.name, uptime: Math.floor(process.uptime()) }),
  );
  mountOpen?.(app);
  const authenticate = authenticator(host);
  app.use(async (context, next) => {
    context.set("session", await authenticate(context));
    await next();
  }, limitedBody());
  app.get("/metrics", (context) => metrics(context.var.session));
  mountMcp(app, "/mcp", tools, log);
  return app;
}

export function mountMcp(app: App, path: string, tools: ToolSet, log: Log): void {
  const mcp = createMcpHandler(({ authInfo }) => createServer(tools, authInfo?.extra?.session as Session, log.error));
  app.all(path, async (context) => {
    const authInfo = { token: "", clientId: "", scopes: [], extra: { session: context.var.session } };
    return mcp.fetch(context.req.raw, {
      authInfo,
      parsedBody: context.req.method === "POST" ? await jsonBody(context) : undefined,
    });
  });
}

/** A web page must not reach a loopback port, whether by its own name or by rebinding one. */
export function sameSiteOnly(indexes: Indexes): MiddlewareHandler {
  return async (context, next) => {
    const { host, allowedHosts } = indexes.settings.server;
    // Bound to every address, a server goes by the one that it was reached at. Only a name can be rebound.
    const own = ["0.0.0.0", "::"].includes(host) ? socketOf(context)?.localAddress?.replace(/^::ffff:/, "") : host;
    const names = [
      ...LOOPBACK,
      ...allowedHosts.map((name) => name.toLowerCase()),
      ...(own ? [own.includes(":") ? `[${own}]` : own] : []),
    ];
    if (hostHeaderValidationResponse(context.req.raw, names) ?? originValidationResponse(context.req.raw, names)) {
      throw new StillroomError("forbidden", "That Host or Origin is not allowed. Add its name to server.allowedHosts.");
    }
    await next();
  };
}

export function limitedBody(maxSize: number = LIMITS.requestBytes): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw new StillroomError("too_large", `A request may have at most ${maxSize} bytes.`);
    },
  });
}
