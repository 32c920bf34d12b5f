import { z } from "zod";
import {
  type Condition,
  facet,
  feedback,
  forget,
  idInput,
  listMemories,
  MAX_BATCH,
  metadataFacet,
  type NoteRecord,
  narrowed,
  notesIn,
  openScreen,
  perform,
  type Session,
  StillroomError,
  scopePart,
  settingsOf,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { count, identityFields, name, number, request } from "./request.js";
import { type LoopMemory, loopMemory } from "./shapes.js";
import { loopIdOf, MEMORIES, memoryWithId, viewOf } from "./view.js";

/** No index answers `q`, `min_score` or `source`, so each memory is read. */
const MAX_READ = 10_000;

export const list = verb(
  "read",
  request({
    source: name.optional(),
    since: number.default(Number.MIN_SAFE_INTEGER),
    until: number.default(Number.MAX_SAFE_INTEGER),
    ...identityFields,
    session_id: name.optional(),
    kind: name.optional(),
    external_id: name.optional(),
    min_score: number.default(0),
    q: z.string().default(""),
    limit: count(50, MAX_BATCH),
  }),
  async (outer, { agent_id, user_id, session_id, kind, external_id, min_score, q, limit, source, since, until }) => {
    const inSession: Condition | undefined = session_id
      ? { any: [metadataFacet("session_id", session_id), facet("session", session_id)] }
      : undefined;
    const session = narrowed(viewOf(outer, MEMORIES), { agent: agent_id, user: user_id }, inSession);
    const isSifted = q || min_score || source || since > 0 || until < Number.MAX_SAFE_INTEGER;
    const page = { kinds: kind && [kind], externalId: external_id, limit: isSifted ? MAX_BATCH : limit };
    const isWanted = ({ text, score, created_at, ...memory }: LoopMemory): boolean =>
      score >= min_score &&
      created_at >= since &&
      created_at <= until &&
      (!source || memory.source === source) &&
      text.toLowerCase().includes(q.toLowerCase());
    const found: LoopMemory[] = [];
    for (let offset: number | undefined = 0; offset !== undefined && offset < MAX_READ && found.length < limit; ) {
      const listed: z.output<typeof listMemories.output> = await perform(listMemories, session, { ...page, offset });
      found.push(...listed.memories.map((memory) => loopMemory(session, memory)).filter(isWanted));
      offset = listed.nextOffset;
    }
    const memories = found.slice(0, limit);
    return { memories, count: memories.length };
  },
);

const addressFields = { id: idInput.optional(), external_id: name.optional(), ...identityFields };

export const forgetOne = verb("write", request(addressFields), async (session, address) => {
  const note = await addressed(session, address);
  await forget.run(session, { id: note.key });
  return { deleted: 1, memory_id: loopIdOf(note) };
});

export const rate = verb(
  "write",
  request({
    ...addressFields,
    value: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(["up", "down", "ignore"]))
      .default("up"),
  }),
  async (session, { value, ...address }) => {
    const note = await addressed(session, address);
    const id = note.key;
    await (value === "ignore" ? forget.run(session, { id }) : feedback.run(session, { id, value }));
    return { ok: true, value, deleted: Number(value === "ignore"), memory_id: loopIdOf(note) };
  },
);

async function addressed(
  session: Session,
  { id, external_id, agent_id, user_id }: z.output<z.ZodObject<typeof addressFields>>,
): Promise<NoteRecord> {
  if (!id && !external_id) throw new StillroomError("invalid_input", "external_id is required");
  const own = narrowed(viewOf(session, MEMORIES), { agent: agent_id, user: user_id });
  const key = (await openScreen(settingsOf(own))).key(external_id ?? "");
  const where = { all: [facet("external_id", key), scopePart("agent", own.caller.scope.agent)] };
  const keyed = id ? [] : notesIn(own, { where }, { limit: 100 });
  // With no user given, it means the memory that has none, and failing that the newest of any user's.
  const note = id ? memoryWithId(session, id) : (keyed.find(({ scope }) => !scope.user) ?? keyed[0]);
  if (note) return note;
  throw new StillroomError("not_found", id ? "memory not found" : "no memory matches that external_id");
}
