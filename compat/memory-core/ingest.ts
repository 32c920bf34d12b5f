import { z } from "zod";
import {
  draftOf,
  exactly,
  extractStatements,
  facet,
  MAX_BATCH,
  memoriesOf,
  narrowedToWrite,
  notesIn,
  oneLine,
  openScreen,
  RAW_TURN,
  type Remembered,
  type RememberInput,
  rememberInput,
  rememberMany,
  type Scope,
  type Screen,
  type Session,
  StillroomError,
  settingsOf,
  sha256,
  sliceWhole,
  slugify,
} from "../../memory/public.js";
import { parsed, verb } from "../verb.js";
import { EXTRAS_KEY, expiryOf, extrasOf, laterOf, ownMetadata, REACH_KEY, recordOf } from "./record.js";
import { type Observation, observationSchema } from "./schemas.js";
import { oneAtATime } from "./turn.js";

const MAX_OBSERVATIONS = 10_000;
const CHARS = { text: 1000, summary: 200, name: 35 };

export const ingest = verb(
  "write",
  z.object({ observations: z.array(observationSchema).min(1).max(MAX_OBSERVATIONS) }),
  async (session, { observations }) => {
    const stored = await oneAtATime(async () => {
      const items = await itemsFor(session, observations);
      return store(session, extracts(session) ? items.map(asRawTurn) : items);
    });
    const turns = stored.filter(({ outcome, metadata }) => outcome === "created" && metadata[RAW_TURN]);
    const statements =
      turns.length > 0
        ? await extractStatements(
            session,
            turns.map(({ id }) => id),
          )
        : [];
    const created = [...stored.filter(({ outcome }) => outcome === "created"), ...statements];
    const updated = stored.filter(({ outcome }) => outcome !== "created");
    return { created: created.length, updated: updated.length, records: [...created, ...updated].map(recordOf) };
  },
);

const extracts = (session: Session): boolean =>
  settingsOf(session).env.MEMORY_EXTRACTOR?.trim().toLowerCase() === "llm";

/** A statement outlasts its turn's thread, so none is drawn from what only that thread may see. */
function asRawTurn(item: RememberInput): RememberInput {
  return item.metadata?.[REACH_KEY] === "thread" ? item : { ...item, metadata: { ...item.metadata, [RAW_TURN]: true } };
}

export async function store(session: Session, items: readonly RememberInput[]): Promise<Remembered[]> {
  const stored: Remembered[] = [];
  for (let start = 0; start < items.length; start += MAX_BATCH) {
    stored.push(...(await rememberMany.run(session, { items: items.slice(start, start + MAX_BATCH) })).memories);
  }
  return stored;
}

/** Requests that `remember` will take, so that one bad observation stops all before any is stored. */
export async function itemsFor(session: Session, observations: readonly Observation[]): Promise<RememberInput[]> {
  const screen = await openScreen(settingsOf(session));
  const earlier = new Map<string, Sighting>();
  const items: RememberInput[] = [];
  for (const [nth, observation] of observations.entries()) {
    const fresh = sightingOf(session, observation, screen);
    const parts = identifying(observation);
    const key = JSON.stringify([fresh.externalId, ...parts.map((part) => fresh[part])]);
    const known = earlier.get(key) ?? (await storedLike(session, fresh, parts));
    const sighting = known ? merged(known, fresh) : fresh;
    earlier.set(key, sighting);
    const { extras, reach, metadata, ...rest } = sighting;
    const item = {
      ...rest,
      tier: "working",
      expires: expiryOf(extras.decayPolicy, extras.lastSeenAt),
      metadata: { ...metadata, [REACH_KEY]: reach, [EXTRAS_KEY]: extras },
    };
    const checked = parsed(rememberInput, item, `observations.${nth}.`);
    await draftOf(session, checked, `observations.${nth}.`);
    items.push(checked);
  }
  return items;
}

/** An observation in our words. */
interface Sighting extends Scope {
  text: string;
  /** The same for a duplicate. */
  externalId: string;
  kind: string;
  source: string;
  createdAt: string;
  confidence: number;
  importance: number;
  reach: string;
  metadata: Record<string, unknown>;
  extras: Pick<Observation, "source" | "decayPolicy"> & { summary?: string; lastSeenAt: string };
}

function sightingOf(session: Session, observation: Observation, screen: Screen): Sighting {
  const { tenantId, appId, actorId, spaceId, threadId, memoryType, scope: reach, source, decayPolicy } = observation;
  if (reach === "tenant" && (session.caller.scope.user ?? session.caller.scope.app)) {
    throw new StillroomError("forbidden", "A key that is bound to an app or actor cannot write for the whole tenant.");
  }
  const project = spaceId === actorId ? undefined : spaceId;
  const { scope } = narrowedToWrite(session, {
    tenant: tenantId,
    app: appId,
    user: actorId,
    project,
    session: threadId,
  }).caller;
  // Redacted before it is cut, since half a secret might not be known for one.
  const tidied = (text: string, chars: number): string => sliceWhole(oneLine(screen.text(text)), chars).trim();
  const text = tidied(observation.text, CHARS.text);
  const summary = tidied(observation.summary ?? "", CHARS.summary) || undefined;
  const lastSeenAt = new Date(observation.observedAt ?? Date.now()).toISOString();
  // In a space, the same text for another audience is another record.
  const sameness = [memoryType, text.toLowerCase(), spaceId && reach !== "actor" ? reach : ""];
  return {
    ...{ ...scope, text, kind: memoryType, source: source.sourceType, createdAt: lastSeenAt, reach },
    // Its file is named for this.
    externalId: screen.key(
      `${slugify(text.toLowerCase(), CHARS.name)}-${sha256(JSON.stringify(sameness)).slice(0, 12)}`,
    ),
    confidence: observation.confidence,
    importance: observation.importance,
    metadata: ownMetadata(observation.metadata),
    extras: { summary, source, decayPolicy, lastSeenAt },
  };
}

/** The parts of its scope that a duplicate shares. A repeat from another thread is one, unless it is that thread's own. */
function identifying({ scope, spaceId }: Observation): (keyof Scope)[] {
  return ["tenant", "app", "user", "agent", "project", ...(spaceId && scope === "thread" ? ["session" as const] : [])];
}

async function storedLike(session: Session, fresh: Sighting, parts: (keyof Scope)[]): Promise<Sighting | undefined> {
  const where = { all: [facet("external_id", fresh.externalId), exactly(fresh, parts)] };
  const notes = notesIn(session, { where }, { limit: 10 });
  const memory = (await memoriesOf(session, notes)).find(({ status }) => status === "active");
  if (!memory) return undefined;
  const { text, confidence, importance, scope: reach, metadata, source, decayPolicy, lastSeenAt } = recordOf(memory);
  const extras = { summary: extrasOf(memory).summary, source, decayPolicy, lastSeenAt };
  const first = { text, confidence, importance, reach, metadata, extras, source: source.sourceType };
  return { ...fresh, ...first, session: memory.session };
}

function merged(known: Sighting, fresh: Sighting): Sighting {
  const { summary = fresh.extras.summary, lastSeenAt } = known.extras;
  return {
    ...known,
    confidence: Math.max(known.confidence, fresh.confidence),
    importance: Math.max(known.importance, fresh.importance),
    metadata: { ...known.metadata, ...fresh.metadata },
    extras: { ...known.extras, summary, lastSeenAt: laterOf(lastSeenAt, fresh.createdAt) },
  };
}
