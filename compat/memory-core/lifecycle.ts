import { z } from "zod";
import {
  amend,
  type Condition,
  forget,
  forgetAll,
  type Memory,
  mayChange,
  metadataFacet,
  metadataOf,
  noteWithId,
  oneLine,
  ownerKey,
  perform,
  feedback as rate,
  type Session,
  StillroomError,
  update,
} from "../../memory/public.js";
import { parsed, verb } from "../verb.js";
import { activeRecord } from "./access.js";
import { itemsFor, store } from "./ingest.js";
import { type CoreRecord, expiryOf, extrasOf, patched, REACH_KEY, recordId, recordOf } from "./record.js";
import { addressSchema, metadataSchema, observationSchema, reachSchema, sourceSchema, textSchema } from "./schemas.js";
import { oneAtATime } from "./turn.js";

const SIGNALS = { selected: "used", positive: "up", negative: "down" } as const;

export const get = verb("read", addressSchema, async (session, address) => {
  const memory = await activeRecord(session, address);
  return { memory: memory ? recordOf(memory) : null };
});

export const feedback = verb(
  "write",
  addressSchema
    .partial({ tenantId: true, appId: true, actorId: true })
    .extend({ signal: z.enum(["selected", "positive", "negative"]) }),
  (session, { signal, ...address }) =>
    oneAtATime(async () => {
      const memory = await activeRecord(session, address);
      if (!memory) return { updated: false };
      const { id } = memory;
      await rate.run(session, { id, value: SIGNALS[signal] });
      const { decayPolicy } = extrasOf(memory);
      if (decayPolicy && mayChange(session.caller, memory)) {
        const lastSeenAt = new Date().toISOString();
        const metadata = patched(memory, {}, { lastSeenAt });
        await update.run(session, { id, metadata, expires: expiryOf(decayPolicy, lastSeenAt) });
      }
      return { updated: true };
    }),
);

export const status = verb(
  "write",
  addressSchema.extend({ status: z.enum(["archived", "superseded"]), metadata: metadataSchema.default({}) }),
  (session, { status, metadata, ...address }) =>
    oneAtATime(async (): Promise<{ updated: boolean; record: CoreRecord | null }> => {
      const memory = await activeRecord(session, address);
      if (!memory) return { updated: false, record: null };
      if (status === "archived") return { updated: true, record: await archive(session, memory, metadata) };
      const successor = await activeRecord(session, { ...address, memoryId: String(metadata.supersededBy) });
      if (successor && successor.id !== memory.id && ownerKey(successor) === ownerKey(memory)) {
        const supersedes = [...(noteWithId(session, successor.id)?.supersedes ?? []), memory.id];
        await amend(session, [{ id: successor.id, fields: { supersedes } }]);
      }
      return { updated: true, record: await markSuperseded(session, memory, metadata) };
    }),
);

export interface Superseded {
  updated: boolean;
  /** The one write that stored the replacement also retired the old record. */
  atomic: boolean;
  created: boolean;
  partial: false;
  replacement?: CoreRecord;
  failure?: "not_found" | "identical";
}

export const supersede = verb(
  "write",
  addressSchema.extend({
    newText: textSchema,
    reason: z.string().max(1000).nullish(),
    source: sourceSchema.optional(),
  }),
  (session, { newText: text, reason, source, ...address }) =>
    oneAtATime(async (): Promise<Superseded> => {
      const untouched = { updated: false, atomic: true, created: false, partial: false } as const;
      const memory = await activeRecord(session, address);
      if (!memory) return { ...untouched, failure: "not_found" };
      if (oneLine(text).toLowerCase() === memory.text.toLowerCase()) return { ...untouched, failure: "identical" };
      const { id, memoryType, scope, importance, decayPolicy, threadId, ...old } = recordOf(memory);
      const why = reason ? { supersedeReason: reason } : {};
      const observation = parsed(observationSchema, {
        ...{ ...address, text, memoryType, scope, importance, decayPolicy, source: source ?? old.source },
        threadId: address.accessThreadId ?? threadId,
        metadata: { supersedes: id, ...why },
      });
      const [item] = await itemsFor(session, [observation]);
      // Texts may differ only in what is then cut or redacted.
      if (!item || item.externalId === memory.externalId) return { ...untouched, failure: "identical" };
      if (!mayChange(session.caller, memory))
        throw new StillroomError("forbidden", "This key may read that record, but not change it.");
      const atomic = ownerKey(item) === ownerKey(memory);
      const [stored] = await store(session, [{ ...item, supersedes: atomic ? memory.id : undefined }]);
      await markSuperseded(session, memory, { supersededBy: stored && recordId(stored), ...why });
      const replacement = stored && recordOf(stored);
      return { updated: true, atomic, created: stored?.outcome === "created", partial: false, replacement };
    }),
);

/** Forgets this dialect's records that have expired or been superseded, in every tenant that the caller sees. */
export const compact = verb("write", z.unknown(), async (session) => {
  const written = { any: reachSchema.options.map((reach) => metadataFacet(REACH_KEY, reach)) };
  const ended: Condition = { any: [{ field: "retired" }, { field: "expires_at", to: new Date().toISOString() }] };
  const notes = await forgetAll(session, { includeSuperseded: true, where: { all: [written, ended] } });
  const superseded = notes.filter((note) => note.retired ?? extrasOf({ metadata: metadataOf(note) }).isSuperseded);
  return { archivedExpired: notes.length - superseded.length, archivedSuperseded: superseded.length };
});

async function archive(session: Session, memory: Memory, metadata: Record<string, unknown>): Promise<CoreRecord> {
  const noted = await perform(update, session, { id: memory.id, metadata: patched(memory, metadata, {}) });
  await forget.run(session, { id: memory.id });
  return recordOf({ ...noted, status: "forgotten" });
}

/** It also expires now, since a successor that is another's, or is unknown, cannot declare that it supersedes it. */
async function markSuperseded(session: Session, memory: Memory, own: Record<string, unknown>): Promise<CoreRecord> {
  const metadata = patched(memory, own, { isSuperseded: true });
  return recordOf(await perform(update, session, { id: memory.id, metadata, expires: new Date().toISOString() }));
}
