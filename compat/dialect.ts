import type { Context, Hono, MiddlewareHandler } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import type { Caller, Environment, Operation, Progress, Session, Settings, Subscription } from "../memory/public.js";

export type DialectApp = Hono<{ Variables: { session: Session } }>;

/** Another memory system's names and shapes, translated onto the operations in `memory/public.ts`. */
export interface Dialect {
  /** Its routes. Each finds the caller in `context.var.session`, and may throw a StillroomError. */
  mount(app: DialectApp): void;
  /** Middleware, and routes that need no token and so hold nothing of the notes. They come before `mount`'s. */
  mountOpen?(app: DialectApp, server: Server): void;
  /** A failure in its own error shape. */
  refuse(context: Context, failure: Failure): Response;
  /** Routes that it has and Stillroom does not offer, as Hono patterns. Each answers 501 with the message given. */
  unoffered?: Record<string, string>;
  /** Where it serves an OpenAPI document, and the routes to describe there. */
  openApi?: { path: string; title: string; error: z.ZodType; routes: readonly DescribedRoute[] };
  /** A header that may carry the token, besides `Authorization`. */
  tokenHeader?: string;
  /** The variable that held its server's keys, between commas. If that is set a token is needed, and these will do. */
  keysVariable?: string;
  /** In place of our own API's way to tell who is calling. */
  authenticator?(server: Server): Authenticate;
  /** Its MCP tools, with the identity that its variables give. It throws if one that is needed is missing. */
  tools(env: Environment): DialectTools;
  /** Reads one of its exports as lines for the `import` operation. Undefined if the file is in another format. */
  readExport?(file: ExportFile): Promise<Iterable<string> | AsyncIterable<string> | undefined>;
  /** Its own part of a run that it began with `startSleep`. This runs after the jobs, in their process. */
  finishSleep?(session: Session, progress: Progress): Promise<void>;
  /** The webhooks that its variables name. */
  subscriptions?(owner: Session): Subscription[];
}

/** What a dialect is handed by the service that it runs in. */
export interface Server {
  /** As they were when it started. */
  settings: Settings;
  /** `keys` are further tokens that stand for the owner, and `callerOf` is another way to tell who holds a token. */
  authenticator(keys: readonly string[], callerOf?: CallerOf): Authenticate;
  limitedBody: MiddlewareHandler;
  /** Whether the indexes answer. */
  isReady(): Promise<boolean>;
}

export type CallerOf = (settings: Settings, token?: string) => Promise<Caller>;
/** `token` is by default the bearer token. */
export type Authenticate = (context: Context, token?: string) => Promise<Session>;

export interface Failure {
  /** The status that our own API would give. */
  status: ContentfulStatusCode;
  /** Safe to send. */
  message: string;
  /** What was thrown, if anything was. */
  error?: unknown;
}

export interface DescribedRoute {
  method: "get" | "post" | "delete";
  /** As a Hono pattern. */
  path: string;
  summary: string;
  access: Operation["access"];
  input: z.ZodType;
}

export interface DialectTool {
  operation: Operation;
  /** The text blocks of a result. */
  render(result: unknown): string[];
}

export interface DialectTools {
  name: string;
  instructions: string;
  tools: Record<string, DialectTool>;
}

export interface ExportFile {
  path: string;
  /** Reads the file from its start each time. */
  lines(): AsyncIterable<string>;
}
