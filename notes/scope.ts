import { z } from "zod";

const part = z.string().min(1).max(256).optional();

/** Whose a note is. A note with no part set is the owner's. */
export const scopeSchema = z.object({
  tenant: part.describe("An organisation."),
  app: part.describe("An application."),
  user: part.describe("A person."),
  agent: part.describe("An agent."),
  project: part.describe("A project."),
  session: part.describe("One conversation."),
});

export type Scope = z.output<typeof scopeSchema>;

export const SCOPE_KEYS = scopeSchema.keyof().options;

/** Equal for notes that a job may merge or compare. */
export function ownerKey({ tenant, app, user, agent }: Scope): string {
  return JSON.stringify([tenant, app, user, agent]);
}

/** `project` is a key of its own, as people write it. The rest sit under `scope`, where no note has them by chance. */
export function scopeFields({ tenant, app, user, agent, project, session }: Scope): Record<string, unknown> {
  const parts = Object.entries({ tenant, app, user, agent, session }).filter(([, value]) => value !== undefined);
  return { project, scope: parts.length > 0 ? Object.fromEntries(parts) : undefined };
}

/** A scope as text. Jobs merge and compare notes only within one scope, so nothing passes between owners or projects. */
export type ScopeKey = string;

export function scopeKeyOf(scope: Scope): ScopeKey {
  return JSON.stringify(scope, SCOPE_KEYS);
}

export function scopeOf(scopeKey: ScopeKey): Scope {
  return JSON.parse(scopeKey);
}

/** Whether `scope` has every part that `outer` sets. */
export function isWithin(scope: Scope, outer: Scope = {}): boolean {
  return SCOPE_KEYS.every((part) => outer[part] === undefined || outer[part] === scope[part]);
}
