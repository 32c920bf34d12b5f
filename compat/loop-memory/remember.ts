import { z } from "zod";
import {
  byExternalId,
  draftOf,
  MAX_BATCH,
  NEUTRAL_IMPORTANCE,
  parseInput,
  type RememberInput,
  remember,
  rememberInput,
  rememberMany,
  type Session,
  StillroomError,
  statusOf,
} from "../../memory/public.js";
import { parsed, verb } from "../verb.js";
import { identityFields, name, number, request, within } from "./request.js";
import { loopMemory } from "./shapes.js";

/** Past the year 5000. A time in milliseconds is larger still. */
const MAX_SECONDS = 1e11;

const memoryInput = request({
  text: z.string("text is required"),
  kind: name.default("fact"),
  importance: within(NEUTRAL_IMPORTANCE, 0, 1),
  tags: z.array(z.string()).default([]),
  source: name.optional(),
  session_id: name.optional(),
  external_id: name.optional(),
  ...identityFields,
  subject_key: name.optional(),
  ttl: number.pipe(z.number().min(0).max(MAX_SECONDS)).optional(),
  created_at: number.pipe(z.number().min(0).max(MAX_SECONDS, "give it in seconds since 1970")).optional(),
});

export const rememberOne = verb("write", memoryInput, async (session, given) =>
  loopMemory(session, await remember.run(session, await translated(session, given, new Set()))),
);

export const rememberBatch = verb(
  "write",
  request({ items: z.array(z.unknown()).max(MAX_BATCH).default([]) }),
  async (session, { items }) => {
    const accepted: RememberInput[] = [];
    const refusals = new Map<number, { error: string; input: unknown }>();
    const keys = new Set<string>();
    for (const [place, input] of items.entries()) {
      try {
        accepted.push(await translated(session, parsed(memoryInput, input), keys));
      } catch (error) {
        if (!(error instanceof StillroomError)) throw error;
        refusals.set(place, { error: error.message, input });
      }
    }
    const { memories } = await rememberMany.run(session, { items: accepted });
    const stored = memories.map((memory) => loopMemory(session, memory));
    return { items: items.map((_, place) => refusals.get(place) ?? stored.shift()), count: items.length };
  },
);

/** A request that `remember` will take. `keys` gathers those of one batch, which is not stored yet. */
async function translated(
  session: Session,
  given: z.output<typeof memoryInput>,
  keys: Set<string>,
): Promise<RememberInput> {
  const { text, kind, importance, tags, source, session_id, ttl, created_at } = given;
  const timeAt = (seconds: number): string => new Date(seconds * 1000).toISOString();
  const input = parseInput(rememberInput, {
    ...{ text, kind, importance, tags, source, tier: "working", agent: given.agent_id, user: given.user_id },
    externalId: given.external_id,
    subject: given.subject_key,
    // As a scope, the session would be part of the key that a repeat is known by.
    metadata: session_id && { session_id },
    createdAt: created_at === undefined ? undefined : timeAt(created_at),
    expires: ttl ? timeAt((created_at ?? Date.now() / 1000) + ttl) : undefined,
  });
  const { session: own, externalId } = await draftOf(session, input);
  if (externalId === undefined) return input;
  const key = JSON.stringify([own.caller.scope.agent, own.caller.scope.user, externalId]);
  const known = byExternalId(own, externalId, {});
  const isRepeat = keys.has(key) || (known && statusOf(known) === "active");
  keys.add(key);
  return isRepeat ? { ...input, kind: undefined, expires: undefined } : input;
}
