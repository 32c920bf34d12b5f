import {
  type Condition,
  type Filter,
  facet,
  type Memory,
  type NoteRecord,
  narrowed,
  noteWithId,
  type Session,
  scopePart,
} from "../../memory/public.js";
import { noteStamped, stampOf } from "../stamp.js";
import type { Identity } from "./request.js";

export const MEMORIES: Condition = { all: [facet("folder", "working"), { not: facet("field", "edges") }] };
export const WIKI: Condition = facet("folder", "distilled");
export const EVERYTHING: Condition = { any: [facet("folder", "working"), WIKI] };

/**
 * These notes, as Loop Memory would show them: an identity sees its own and those that name none. It knows no tenants or
 * apps, so their notes stay out of sight, and out of its sleep, unless the token is theirs.
 */
export function viewOf(session: Session, notes: Condition, { agent_id, user_id }: Identity = {}): Session {
  const { tenant, app } = session.caller.scope;
  const orNone = (part: "tenant" | "app" | "agent" | "user", value?: string): Condition => ({
    any: [scopePart(part, value), scopePart(part, undefined)],
  });
  const own = [...(agent_id ? [orNone("agent", agent_id)] : []), ...(user_id ? [orNone("user", user_id)] : [])];
  return narrowed(session, {}, { all: [notes, orNone("tenant", tenant), orNone("app", app), ...own] });
}

const LOOP_ID = /^[0-9a-f]{32}$/;
const TIME = { bits: 48, digits: 12 };

/** 32 hex digits. An imported note has kept the id that it had. */
export function loopId(memory: Pick<Memory, "id" | "createdAt">): string {
  if (LOOP_ID.test(memory.id)) return memory.id;
  const { createdMs, hash } = stampOf(memory, 32 - TIME.digits);
  return BigInt.asUintN(TIME.bits, BigInt(createdMs)).toString(16).padStart(TIME.digits, "0") + hash;
}

export const loopIdOf = ({ key, time }: NoteRecord): string => loopId({ id: key, createdAt: time });

/** The memory with this id, which may also be Stillroom's own for it. */
export function memoryWithId(
  outer: Session,
  id: string,
  among: Filter = { includeSuperseded: true },
): NoteRecord | undefined {
  const session = viewOf(outer, MEMORIES);
  const named = noteWithId(session, id, among);
  if (named || !LOOP_ID.test(id)) return named;
  const createdMs = Number(BigInt.asIntN(TIME.bits, BigInt(`0x${id.slice(0, TIME.digits)}`)));
  return noteStamped(session, { createdMs, hash: id.slice(TIME.digits) }, among);
}
