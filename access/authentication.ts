import { StillroomError } from "../notes/errors.js";
import { withCurrentName } from "../notes/project-names.js";
import type { Settings } from "../notes/settings/load.js";
import { type Caller, definedParts, OWNER } from "./caller.js";
import { introspect } from "./introspection.js";
import { findToken, TOKEN_PREFIX } from "./tokens.js";

/**
 * Who holds this token: `unauthorized` if nobody does. With none it is the owner, within `auth.scope` if settings have
 * one; whether a token is needed is for the surface to say. Ask at each call, so that a revocation holds at once.
 */
export async function callerFor(settings: Settings, token?: string): Promise<Caller> {
  const caller = await holderOf(settings, token);
  return caller.scope.project ? { ...caller, scope: withCurrentName(settings.paths, caller.scope) } : caller;
}

async function holderOf(settings: Settings, token?: string): Promise<Caller> {
  const { introspection, scope: ceiling = {} } = settings.auth;
  if (!token) {
    const scope = definedParts(ceiling);
    return Object.keys(scope).length > 0 ? { ...OWNER, scope, seesUnscoped: false } : OWNER;
  }
  const stored = findToken(settings.paths, token);
  if (stored) {
    const { name, scope, seesUnscoped, access, ratePerMinute } = stored;
    return { name: `token:${name}`, scope, seesUnscoped, mayWrite: access === "write", ratePerMinute };
  }
  // One of our own is never sent elsewhere, even when it was revoked or mistyped.
  const caller = introspection && !token.startsWith(TOKEN_PREFIX) && (await introspect(settings, introspection, token));
  if (caller) return caller;
  throw new StillroomError("unauthorized", "That token is unknown, expired or revoked.");
}
