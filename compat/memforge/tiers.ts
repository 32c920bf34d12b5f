import {
  type Condition,
  EDGE_KIND,
  exactly,
  facet,
  narrowed,
  narrowedToWrite,
  OWNER_PARTS,
  type Session,
  SUMMARY_KIND,
  textOf,
} from "../../memory/public.js";
import type { Place } from "./request.js";

export const DEFAULT = "default";
/** The kind of a note that only names an imported entity. */
export const ENTITY_KIND = "entity";

export const HOT = facet("tier", "session");
/** MemForge keeps its graph and its procedures apart from its memories. */
const APART = [EDGE_KIND, ENTITY_KIND, "procedure"].map((kind) => facet("kind", kind));
/** A statement that a model drew from an event. */
const EXTRACTED = facet("field", "turn");
/** What the promote job copied from a hot event. It would show that event too early, and twice after `consolidate`. */
const ECHO: Condition = {
  all: [
    facet("source", "stillroom-promote"),
    { not: { any: [facet("kind", "insight"), facet("kind", SUMMARY_KIND), EXTRACTED] } },
  ],
};
export const WARM: Condition = { not: { any: [HOT, ECHO, ...APART] } };

/** A namespace is a project. A dot, which no namespace has, keeps one called `null` from being read as none. */
export function projectOf(namespace = DEFAULT): string | undefined {
  return namespace === DEFAULT ? undefined : (textOf(namespace) ?? `${namespace}.`);
}

export const namespaceOf = (project = DEFAULT): string => project.replace(/\.$/, "");

/** The agent's own notes: those of the namespace if one is named, else all. */
export function ofAgent(outer: Session, { agent_id: agent, namespace }: Place, ...more: Condition[]): Session {
  const session = narrowed(outer, { agent, project: projectOf(namespace) });
  const parts = namespace === undefined ? OWNER_PARTS : [...OWNER_PARTS, "project" as const];
  return narrowed(session, {}, { all: [exactly(session.caller.scope, parts), ...more] });
}

/** The agent's notes in one namespace, which is `default` unless another is named. */
export function inNamespace(outer: Session, { agent_id, namespace = DEFAULT }: Place, ...more: Condition[]): Session {
  return ofAgent(outer, { agent_id, namespace }, ...more);
}

/** Where a memory that is moved to this namespace goes: `forbidden` if the caller may not write there. */
export function destination(outer: Session, namespace: string): { project?: string } {
  return { project: narrowedToWrite(outer, { project: projectOf(namespace) }).caller.scope.project };
}
