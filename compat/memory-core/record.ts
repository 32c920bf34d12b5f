import { z } from "zod";
import { DAY_MS, type Memory, RAW_TURN, sliceWhole } from "../../memory/public.js";
import { type Stamp, stampOf } from "../stamp.js";
import { saidIn } from "../statement.js";
import {
  DEFAULT_TTL_DAYS,
  decaySchema,
  type MemoryType,
  type Reach,
  reachSchema,
  sourceSchema,
  typeSchema,
} from "./schemas.js";

/** Keys of a note's metadata for what has no field of ours. The reach is a key of its own, so that it can be filtered on. */
export const REACH_KEY = "memory_core_scope";
export const EXTRAS_KEY = "memory_core";

const extrasSchema = z
  .object({
    summary: z.string(),
    source: sourceSchema,
    decayPolicy: decaySchema,
    lastSeenAt: z.string(),
    isSuperseded: z.boolean(),
  })
  .partial()
  .catch({});

export type Extras = z.output<typeof extrasSchema>;

export interface CoreRecord extends Required<Omit<Extras, "isSuperseded">> {
  id: string;
  tenantId: string;
  spaceId: string;
  appId: string;
  actorId: string;
  threadId: string | null;
  scope: Reach;
  memoryType: MemoryType;
  text: string;
  metadata: Record<string, unknown>;
  confidence: number;
  importance: number;
  status: "active" | "superseded" | "archived";
  firstSeenAt: string;
  createdAt: string;
  updatedAt: string;
  stats: { selectedCount: number; positiveCount: number; negativeCount: number };
}

/** Any memory with a tenant, an app and a user is a record, however it was made. */
export function recordOf(memory: Memory): CoreRecord {
  const { tenant = "", app = "", user = "", createdAt, feedback } = memory;
  const text = saidIn(memory);
  const { summary, source, decayPolicy, lastSeenAt, isSuperseded } = extrasOf(memory);
  const status = isSuperseded && memory.status === "expired" ? "superseded" : memory.status;
  return {
    id: recordId(memory),
    ...{ tenantId: tenant, spaceId: memory.project ?? user, appId: app, actorId: user },
    threadId: memory.session ?? null,
    scope: reachSchema.catch("actor").parse(memory.metadata[REACH_KEY]),
    memoryType: typeSchema.catch("fact").parse(memory.kind),
    text,
    summary: summary ?? briefly(text),
    metadata: ownMetadata(memory.metadata),
    confidence: memory.confidence ?? 0.7,
    importance: memory.importance ?? 0.5,
    status: status === "active" || status === "superseded" ? status : "archived",
    source: source ?? { sourceType: memory.source ?? "stillroom" },
    decayPolicy: decayPolicy ?? { kind: "none" },
    firstSeenAt: createdAt,
    lastSeenAt: lastSeenAt ?? createdAt,
    createdAt,
    updatedAt: laterOf(memory.updatedAt, createdAt),
    stats: { selectedCount: memory.uses, positiveCount: feedback.up, negativeCount: feedback.down },
  };
}

export const extrasOf = ({ metadata }: Pick<Memory, "metadata">): Extras => extrasSchema.parse(metadata[EXTRAS_KEY]);

/** Without the adapter's keys, which a caller may neither see nor set. */
export function ownMetadata(metadata: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(metadata).filter(([key]) => ![REACH_KEY, EXTRAS_KEY, RAW_TURN].includes(key)),
  );
}

/** A memory's metadata with the caller's keys and the adapter's merged in. */
export function patched(memory: Memory, own: Record<string, unknown>, extras: Extras): Record<string, unknown> {
  return { ...memory.metadata, ...ownMetadata(own), [EXTRAS_KEY]: { ...extrasOf(memory), ...extras } };
}

/** Both kinds of decay count from the last sighting. */
export function expiryOf(
  { kind, ttlDays = DEFAULT_TTL_DAYS }: z.output<typeof decaySchema>,
  lastSeenAt: string,
): string {
  const endMs = Date.parse(lastSeenAt) + ttlDays * DAY_MS;
  return kind === "none" || endMs >= Date.UTC(9999) ? "never" : new Date(endMs).toISOString();
}

export function laterOf(...times: string[]): string {
  return new Date(Math.max(...times.map(Date.parse))).toISOString();
}

const BRIEF_CHARS = 120;

export function briefly(text: string): string {
  return text.length <= BRIEF_CHARS ? text : `${sliceWhole(text, BRIEF_CHARS - "...".length)}...`;
}

export function recordId(memory: Pick<Memory, "id" | "createdAt">): string {
  const { createdMs, hash } = stampOf(memory, 8);
  return `mem_${createdMs}_${hash}`;
}

export function stampIn(id: string): Stamp | undefined {
  const [, createdMs, hash] = /^mem_(-?\d{1,15})_([0-9a-f]{8})$/.exec(id) ?? [];
  return hash ? { createdMs: Number(createdMs), hash } : undefined;
}
