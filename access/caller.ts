import { type Condition, type Filter, facet, scopePart, UNSCOPED, withinScope } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import { StillroomError } from "../notes/errors.js";
import { withCurrentName } from "../notes/project-names.js";
import { isWithin, SCOPE_KEYS, type Scope } from "../notes/scope.js";

/** Who is asking. Their scope is a ceiling: arguments can only narrow it. docs/access.md gives the rule in full. */
export interface Caller {
  /** For the journal. */
  name: string;
  /** What they write is put in this scope. */
  scope: Scope;
  /** Whether they see the owner's notes, which have no scope. */
  seesUnscoped: boolean;
  mayWrite: boolean;
  /** In place of the rate in settings. */
  ratePerMinute?: number;
  /** Set by `narrowed`: the caller before, and what was asked for besides. */
  narrowing?: { of: Caller; asked: Scope; where?: Condition; isOutside: boolean };
}

/** One caller's access to one memory. */
export interface Session {
  indexes: Indexes;
  caller: Caller;
}

export const OWNER: Caller = { name: "owner", scope: {}, seesUnscoped: true, mayWrite: true };

/** The parts of a scope that say whose a note is. Project and session say only where it was made. */
export const OWNER_PARTS = ["tenant", "app", "user", "agent"] as const;

const NOTHING: Condition = { any: [] };

const partsOf = (scope: Scope): (keyof Scope)[] => SCOPE_KEYS.filter((part) => scope[part] !== undefined);
const isSame = (one?: string, other?: string): boolean => one?.normalize("NFC") === other?.normalize("NFC");

/** Whether nothing is hidden from the caller, so that they may be told of folders, jobs and the like. */
export function seesAll({ scope, seesUnscoped, narrowing }: Caller): boolean {
  return seesUnscoped && partsOf(scope).length === 0 && !narrowing;
}

/** The token itself, before any request narrowed it. */
export function tokenOf(caller: Caller): Caller {
  return caller.narrowing ? tokenOf(caller.narrowing.of) : caller;
}

/**
 * The session as a request's scope arguments, and an adapter's own condition, narrow it. If they ask for anything
 * outside the ceiling it reads as empty, and may not write.
 */
export function narrowed(session: Session, named: Scope, where?: Condition): Session {
  const { caller, indexes } = session;
  const given = named.project === undefined ? named : withCurrentName(indexes.settings.paths, named);
  const added = partsOf(given).filter((part) => !isSame(given[part], caller.scope[part]));
  if (added.length === 0 && where === undefined) return session;
  const asked: Scope = Object.fromEntries(added.map((part) => [part, given[part]]));
  const isOutside = added.some((part) => caller.scope[part] !== undefined);
  const narrowing = { of: caller, asked, where, isOutside };
  const scope = { ...asked, ...definedParts(caller.scope) };
  return { ...session, caller: { ...caller, scope, mayWrite: caller.mayWrite && !isOutside, narrowing } };
}

/** `narrowed`, for a write: `forbidden` unless the caller may write in that scope. */
export function narrowedToWrite(session: Session, given: Scope, where?: Condition): Session {
  if (!session.caller.mayWrite) throw new StillroomError("forbidden", "This token may only read.");
  const inner = narrowed(session, given, where);
  if (inner.caller.mayWrite) return inner;
  const field = partsOf(given).find((part) => !isSame(given[part], inner.caller.scope[part]));
  throw new StillroomError("forbidden", `That ${field} is outside this token's scope.`, { field });
}

/** The scope fields of a request, and nothing else of it. */
export function definedParts(given: Scope): Scope {
  return Object.fromEntries(partsOf(given).map((part) => [part, given[part]]));
}

/** The filter, narrowed to what the caller may see. Every read of the indexes goes through this. */
export function visibleTo(caller: Caller, filter: Filter = {}): Filter {
  if (seesAll(caller)) return filter;
  return { ...filter, where: { all: [sight(caller), ...(filter.where ? [filter.where] : [])] } };
}

/**
 * `visibleTo` for what is not a note, such as a journal entry or a run. Whatever names another session is taken for
 * that session's own. An adapter's condition is about notes, and does not count here.
 */
export function mayRead(caller: Caller, scope: Scope = {}): boolean {
  const facets = partsOf(scope).flatMap((part) => [facet("has", part), facet(part, scope[part])]);
  return holds(sight(caller, false), new Set([facet("tier", "session"), ...(facets.length > 0 ? facets : [UNSCOPED])]));
}

/**
 * Whether the caller may be told what was done or asked on behalf of a scope. This is stricter than `mayRead`: the
 * owner's notes may be shared with a token, but the owner's runs and questions reach into every scope.
 */
export function reaches(caller: Caller, scope: Scope): boolean {
  return mayRead(caller, scope) && isWithin(scope, caller.scope);
}

/** Whether the caller may change a visible note of this scope. What is only shared with them, they may not. */
export function mayChange(caller: Caller, scope: Scope): boolean {
  if (!caller.mayWrite) return false;
  if (caller.narrowing) return mayChange(caller.narrowing.of, scope);
  return partsOf(caller.scope).every((part) =>
    part === "session" ? partsOf(scope).length > 0 : isSame(scope[part], caller.scope[part]),
  );
}

/** The note has these parts of the scope and, where the scope lacks one, lacks it too. */
export function exactly(scope: Scope, parts: readonly (keyof Scope)[] = SCOPE_KEYS): Condition {
  return { all: parts.map((part) => scopePart(part, scope[part])) };
}

function sight(caller: Caller, ofNotes = true): Condition {
  if (!caller.narrowing) return ceilingOf(caller);
  const { of, asked, where, isOutside } = caller.narrowing;
  const owner = withinScope({ ...asked, project: undefined, session: undefined });
  const own = where !== undefined && ofNotes ? [where] : [];
  return isOutside ? NOTHING : { all: [sight(of, ofNotes), owner, ...sharedWith(asked), ...own] };
}

function ceilingOf({ scope, seesUnscoped }: Caller): Condition {
  if (partsOf(scope).length === 0) return seesUnscoped ? { all: [] } : { not: UNSCOPED };
  // Only the same owner's notes are shared, or a token for one project would see every user's notes of no project.
  const inCommon = { any: partsOf(scope).map((part) => scopePart(part, scope[part])) };
  const shared = { all: [exactly(scope, OWNER_PARTS), inCommon, ...sharedWith(scope)] };
  const isPlaced = scope.project !== undefined || scope.session !== undefined;
  const ways = [withinScope(scope), ...(isPlaced ? [shared] : []), ...(seesUnscoped ? [UNSCOPED] : [])];
  return { any: ways };
}

/** A project also sees notes of no project, and a session everything but other sessions' events. */
function sharedWith({ project, session }: Scope): Condition[] {
  const orNone = (part: keyof Scope, value: string): Condition[] => [facet(part, value), scopePart(part, undefined)];
  return [
    ...(project === undefined ? [] : [{ any: orNone("project", project) }]),
    ...(session === undefined ? [] : [{ any: [...orNone("session", session), { not: facet("tier", "session") }] }]),
  ];
}

function holds(condition: Condition, facets: ReadonlySet<string>): boolean {
  if (typeof condition === "string") return facets.has(condition);
  if ("all" in condition) return condition.all.every((part) => holds(part, facets));
  if ("any" in condition) return condition.any.some((part) => holds(part, facets));
  return "not" in condition && !holds(condition.not, facets);
}
