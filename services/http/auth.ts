import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { callerFor } from "../../access/authentication.js";
import { OWNER } from "../../access/caller.js";
import type { Session } from "../../memory/operation.js";
import { StillroomError } from "../../notes/errors.js";
import { sha256 } from "../../notes/text.js";
import { KEY_HEADER } from "../address.js";
import type { Host } from "./host.js";

/**
 * A request's session. `token` may come from any header, and is by default the bearer token. It throws `unauthorized`,
 * `forbidden`, `unavailable` or `rate_limited`, and for that sets `Retry-After` on the context.
 */
export type Authenticate = (context: Context, token?: string) => Promise<Session>;

const MINUTE_MS = 60_000;

/** Requests that each token may still make. They come back steadily, up to a minute's worth. */
const allowances = new LRUCache<string, { left: number; atMs: number }>({ max: 10_000 });

/**
 * Make one when a server starts: settings may later name another address, but it stays bound to this one. `keys` are
 * further tokens that stand for the owner. Where there are any, even loopback needs a token. `callerOf`
 * is for an adapter that has its own way to tell who holds one.
 */
export function authenticator(
  { indexes, key }: Host,
  keys: readonly string[] = [],
  callerOf: typeof callerFor = callerFor,
): Authenticate {
  const hashes = keys.map(sha256);
  const needsToken = keys.length > 0 || !isLoopback(indexes.settings.server.host);
  return async (context, token = bearerOf(context)) => {
    const { settings } = indexes;
    if (token) {
      const hash = sha256(token);
      const caller = await callerOf(settings, hashes.includes(hash) ? undefined : token);
      spend(context, hash, caller.ratePerMinute ?? settings.auth.ratePerMinute);
      return { indexes, caller };
    }
    const socket = socketOf(context);
    const isLocal = socket === undefined || isLoopback(socket.remoteAddress);
    const shown = context.req.header(KEY_HEADER);
    if (shown !== undefined) {
      if (isLocal && sha256(shown) === sha256(key)) return { indexes, caller: OWNER };
      throw new StillroomError("unauthorized", "That key is another service's, or did not come over loopback.");
    }
    if (isLocal && !needsToken && !settings.auth.required) return { indexes, caller: await callerOf(settings) };
    throw new StillroomError(
      "unauthorized",
      "Send a token as `Authorization: Bearer`. `stillroom token create` makes one.",
    );
  };
}

/** Undefined for a request that was made in this process. */
export function socketOf(context: Context): Socket | undefined {
  const incoming: IncomingMessage | undefined = context.env?.incoming;
  return incoming?.socket;
}

/** A credential that cannot be read is refused. Taking it for none would make its sender the owner. */
function bearerOf(context: Context): string | undefined {
  const header = context.req.header("authorization");
  const token = /^Bearer +(\S{1,8192})$/i.exec(header ?? "")?.[1];
  if (header === undefined || token) return token;
  throw new StillroomError("unauthorized", "The Authorization header must be `Bearer` and a token.");
}

function isLoopback(address = ""): boolean {
  return /^(?:localhost|::1|(?:::ffff:)?127(?:\.\d+){3})$/i.test(address);
}

function spend(context: Context, holder: string, perMinute: number): void {
  if (perMinute === 0) return;
  const nowMs = performance.now();
  const { left: before, atMs } = allowances.get(holder) ?? { left: perMinute, atMs: nowMs };
  const left = Math.min(perMinute, before + ((nowMs - atMs) * perMinute) / MINUTE_MS);
  allowances.set(holder, { left: left >= 1 ? left - 1 : left, atMs: nowMs });
  if (left >= 1) return;
  const seconds = Math.ceil(((1 - left) * 60) / perMinute);
  context.header("RateLimit-Limit", String(perMinute));
  context.header("Retry-After", String(seconds));
  throw new StillroomError("rate_limited", `This token may make ${perMinute} requests a minute. Wait ${seconds} s.`);
}
