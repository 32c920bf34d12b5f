import { createMcpHandler, hostHeaderValidationResponse, originValidationResponse } from "@modelcontextprotocol/server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Indexes } from "../../indexers/indexes.js";
import { createServer, type ToolSet } from "../../mcp/tool.js";
import { OWNER } from "../../memory/caller.js";
import type { Session } from "../../memory/operation.js";
import { StillroomError } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { KEY_HEADER } from "../address.js";
import type { Log } from "../log.js";
import { errorReply, jsonBody } from "./errors.js";

/** What the servers of one process share. */
export interface Host {
  indexes: Indexes;
  log: Log;
  /** The key in this process's address file. */
  key: string;
}

export type App = Hono<{ Variables: { session: Session } }>;

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** What every port has: the guards, one error shape, `/health` and an MCP server at `/mcp`. */
export function createApp(host: Host, tools: ToolSet): App {
  const { indexes, log } = host;
  const app: App = new Hono();
  app.onError((error, context) => {
    if (!(error instanceof StillroomError)) log.error(error);
    return errorReply(context, error);
  });
  app.notFound((context) => errorReply(context, new StillroomError("not_found", "There is no such route.")));
  app.use(sameSiteOnly(indexes), limitedBody());
  app.get("/health", (context) =>
    context.json({ status: "ok", service: tools.name, uptime: Math.floor(process.uptime()) }),
  );
  app.use(async (context, next) => {
    const key = context.req.header(KEY_HEADER);
    if (key !== undefined && key !== host.key)
      throw new StillroomError("unauthorized", "That key is another service's.");
    context.set("session", { indexes, caller: OWNER });
    await next();
  });

  const mcp = createMcpHandler(({ authInfo }) => createServer(tools, authInfo?.extra?.session as Session, log.error));
  app.all("/mcp", async (context) => {
    const authInfo = { token: "", clientId: "", scopes: [], extra: { session: context.var.session } };
    return mcp.fetch(context.req.raw, {
      authInfo,
      parsedBody: context.req.method === "POST" ? await jsonBody(context) : undefined,
    });
  });
  return app;
}

/** A web page must not reach a loopback port, whether by its own name or by rebinding one. */
export function sameSiteOnly(indexes: Indexes): MiddlewareHandler {
  return async (context, next) => {
    const { host, allowedHosts } = indexes.settings.server;
    const isOneAddress = !["0.0.0.0", "::"].includes(host);
    const names = [...LOOPBACK, ...allowedHosts.map((name) => name.toLowerCase()), ...(isOneAddress ? [host] : [])];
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
