import type { Context } from "hono";
import { callerFor, codeOf, StillroomError } from "../../memory/public.js";
import type { Authenticate, CallerOf, Server } from "../dialect.js";

const [READ, WRITE] = ["memforge:read", "memforge:write"];
const POSTED_READS = /^\/memory\/[^/]+\/active-recall$/;
/** Either scope will do, and only one that may write has its hints stored. */
const HINTS = /^\/memory\/[^/]+\/hints$/;
const CACHE_SECONDS = 30;

export class LacksScope extends StillroomError {
  constructor(readonly scope: string) {
    super("forbidden", "insufficient_scope");
  }
}

export const isStoreRoute = ({ req }: Context): boolean => req.path.startsWith("/v1/");

/** Stillroom's own tokens always work. Besides them: OAuth2 if it is required, else MEMFORGE_TOKEN. */
export function memforgeAuthenticator(server: Server): Authenticate {
  const { env } = server.settings;
  const url = env.OAUTH2_INTROSPECT_URL?.trim();
  const usesOauth = env.OAUTH2_REQUIRED === "true";
  if (usesOauth && !url) throw new StillroomError("invalid_settings", "OAUTH2_REQUIRED needs OAUTH2_INTROSPECT_URL.");
  const key = env.MEMFORGE_TOKEN?.trim();
  const needing = (scope: string): Authenticate =>
    usesOauth && url ? server.authenticator([], introspecting(url, scope)) : server.authenticator(key ? [key] : []);
  const [reader, writer] = [needing(READ), needing(WRITE)];
  return async (context) => {
    const { req } = context;
    const isRead = ["GET", "HEAD"].includes(req.method) || POSTED_READS.test(req.path);
    const takesKey = env.ANTHROPIC_COMPAT_ALLOW_ANY_TOKEN === "true" && isStoreRoute(context);
    const token = takesKey && !req.header("authorization") ? req.header("x-api-key") : undefined;
    if (HINTS.test(req.path)) {
      return writer(context).catch((error: unknown) =>
        error instanceof LacksScope ? reader(context) : Promise.reject(error),
      );
    }
    const session = await (isRead ? reader : writer)(context, token || undefined);
    if (!isRead && !session.caller.mayWrite) throw new LacksScope(WRITE);
    return session;
  };
}

/** In MemForge neither scope implies the other, and every client shares the same agents. */
function introspecting(url: string, scope: string): CallerOf {
  const scopes = { readScopes: [scope], writeScopes: scope === WRITE ? [scope] : [] };
  const introspection = { url, ...scopes, claims: {}, cacheSeconds: CACHE_SECONDS };
  return async (settings, token) => {
    if (!token) throw new StillroomError("unauthorized", "Send an OAuth2 token as `Authorization: Bearer`.");
    return callerFor({ ...settings, auth: { ...settings.auth, introspection } }, token).catch((error: unknown) => {
      throw codeOf(error) === "forbidden" ? new LacksScope(scope) : error;
    });
  };
}
