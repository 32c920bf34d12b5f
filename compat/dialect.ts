import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { ImportFormat } from "../cli/import-formats.js";
import type { ToolSet } from "../mcp/tool.js";
import type { Environment } from "../memory/public.js";
import type { App, Host } from "../services/http/app.js";
import type { Authenticate } from "../services/http/auth.js";
import type { TaskContext } from "../services/repeat.js";

/** Another memory system's names and shapes, translated onto `memory/`. It stores and ranks nothing itself. */
export interface Dialect {
  /** Its routes. Each finds the caller in `context.var.session`, and may throw a StillroomError. */
  mount(app: App, host: Host): void;
  /** Middleware, and routes that need no token and so hold nothing of the notes. They come before `mount`'s. */
  mountOpen?(app: App, host: Host): void;
  /** A failure in its own error shape. */
  refuse(context: Context, failure: Failure): Response;
  /** Routes that it has and Stillroom does not offer, as Hono patterns. They answer 501. */
  unoffered?: readonly string[];
  /** A header that may carry the token, besides `Authorization`. */
  tokenHeader?: string;
  /** The variable that held its server's keys, between commas. If that is set a token is needed, and these will do. */
  keysVariable?: string;
  /** In place of our own API's way to tell who is calling. */
  authenticator?(host: Host): Authenticate;
  /** Its MCP tools, with the identity that its variables give. It throws if one that is needed is missing. */
  tools(env: Environment): ToolSet;
  /** Reads its exports for `stillroom import`. */
  importFormat?: ImportFormat;
  /** Runs beside its server until the signal aborts. */
  follow?(host: Host, task: TaskContext): Promise<void>;
}

export interface Failure {
  /** The status that our own API would give. */
  status: ContentfulStatusCode;
  /** Safe to send. */
  message: string;
  /** What was thrown, if anything was. */
  error?: unknown;
}
