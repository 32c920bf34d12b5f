import type { Scope } from "../../notes/scope.js";
import { isWithin } from "../../promoters/catalog/shelf.js";
import { type Caller, mayRead } from "../caller.js";

/** The token itself, before any request narrowed it. */
export function tokenOf(caller: Caller): Caller {
  return caller.narrowing ? tokenOf(caller.narrowing.of) : caller;
}

/**
 * Whether the caller may be told what was done or asked on behalf of a scope. This is stricter than `mayRead`: the
 * owner's notes may be shared with a token, but the owner's runs and questions reach into every scope.
 */
export function reaches(caller: Caller, scope: Scope): boolean {
  return mayRead(caller, scope) && isWithin(scope, caller.scope);
}
