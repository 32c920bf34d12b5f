import { type Condition, type Filter, UNSCOPED, withinScope } from "../indexers/filter.js";
import type { Scope } from "../notes/scope.js";

/** Who is asking. Their scope is a ceiling: arguments can only narrow it. */
export interface Caller {
  /** For the journal. */
  name: string;
  scope: Scope;
  /** Whether they see the owner's notes, which have no scope. */
  seesUnscoped: boolean;
  mayWrite: boolean;
}

export const OWNER: Caller = { name: "owner", scope: {}, seesUnscoped: true, mayWrite: true };

/** Whether nothing is hidden from the caller, so that they may be told of folders, jobs and the like. */
export function seesAll({ scope, seesUnscoped }: Caller): boolean {
  return seesUnscoped && Object.values(scope).every((part) => part === undefined);
}

/** The filter, narrowed to what the caller may see. Every read of the indexes goes through this. */
export function visibleTo(caller: Caller, filter: Filter = {}): Filter {
  if (seesAll(caller)) return filter;
  const scoped = withinScope(caller.scope);
  const ceiling: Condition = caller.seesUnscoped ? { any: [scoped, UNSCOPED] } : { all: [scoped, { not: UNSCOPED }] };
  return { ...filter, where: filter.where ? { all: [ceiling, filter.where] } : ceiling };
}
