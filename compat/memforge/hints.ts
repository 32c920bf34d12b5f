import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import {
  amend,
  DAY_MS,
  dialectState,
  eachMemory,
  facet,
  lacking,
  type Memory,
  notesIn,
  openScreen,
  perform,
  type Session,
  settingsOf,
  stemsOf,
  hints as widen,
} from "../../memory/public.js";
import { describer } from "./graph.js";
import { verb } from "./request.js";
import { idOf, NEUTRAL } from "./rows.js";
import { HOT, inNamespace, namespaceOf, ofAgent, WARM } from "./tiers.js";

const hintSchema = z.object({
  namespace: z.string(),
  /** Keywords and entities. */
  names: z.array(z.string()),
  day: z.string().optional(),
  given: z.string(),
});

export type Hint = z.output<typeof hintSchema>;

/** An agent's hints that no sleep has counted yet, oldest first. */
const pending = dialectState("memforge-hints", hintSchema, { mayQuoteNotes: true });

const MAX_PENDING = 100;
const NEAR_DAYS = 7;
/** What a full match adds: to a rank, as a share of it, and at the next sleep to an importance. */
const GAIN = { rank: 0.5, importance: 0.1 };

const namesInput = z.array(z.string()).default([]);

export const hints = verb(
  "read",
  "Favour memories that match these keywords, entities or this time, until the next sleep raises their importance.",
  { keywords: namesInput, entities: namesInput, temporalAnchor: z.string().optional() },
  async (outer, { keywords, entities, temporalAnchor, ...place }) => {
    const session = inNamespace(outer, place, { not: HOT });
    const found = await perform(widen, session, { keywords, entities, around: temporalAnchor });
    const screen = await openScreen(settingsOf(session));
    const hint = {
      namespace: namespaceOf(session.caller.scope.project),
      names: [...keywords, ...entities].map(screen.text),
      day: temporalAnchor === undefined ? undefined : found.period?.from,
      given: new Date().toISOString(),
    };
    // A token that may only read is still told the wider query.
    const stored = session.caller.mayWrite && (hint.names.length > 0 || hint.day !== undefined);
    if (stored) await pending.change(agentOf(outer, place), (earlier) => [...earlier, hint].slice(-MAX_PENDING));
    return {
      agent_id: place.agent_id,
      stored,
      query: found.query,
      related: found.related,
      period: found.period ?? null,
      entities: found.entities.map(describer(session)),
      memory_ids: found.notes.map(({ id }) => idOf(id)),
    };
  },
);

const agentOf = (outer: Session, { agent_id }: { agent_id: string }): Session => ofAgent(outer, { agent_id });

export const pendingHints = (outer: Session, place: { agent_id: string }): Promise<Hint[]> =>
  pending.read(agentOf(outer, place));

/** From 0 to 1, for the hint that fits best. A name counts in full, and half if the hint's day is far from the memory's. */
function matchOf({ text, tags, createdAt, project }: Memory, given: readonly Hint[]): number {
  const stems = stemsOf([text, ...tags].join("\n"));
  const holds = (name: string): boolean => stemsOf(name).length > 0 && lacking(stemsOf(name), stems).length === 0;
  const matches = given
    .filter(({ namespace }) => namespace === namespaceOf(project))
    .map(({ names, day }) => {
      const isNear = Math.abs(Date.parse(createdAt) - Date.parse(day ?? "")) <= NEAR_DAYS * DAY_MS;
      const parts = [...(names.length > 0 ? [names.some(holds)] : []), ...(day ? [isNear] : [])];
      return parts.filter(Boolean).length / parts.length;
    });
  return Math.max(0, ...matches);
}

/** The hits in a new order, with higher scores for those that the hints match. */
export function favoured<Hit extends Memory & { score: number; explain?: Record<string, number> }>(
  hits: readonly Hit[],
  given: readonly Hint[],
): Hit[] {
  if (given.length === 0) return [...hits];
  const raised = hits.map((hit) => {
    const gain = hit.score * GAIN.rank * matchOf(hit, given);
    // Divided, so that a score still never passes 1.
    return {
      ...hit,
      score: (hit.score + gain) / (1 + GAIN.rank),
      explain: hit.explain && { ...hit.explain, hints: gain },
    };
  });
  return raised.sort((a, b) => b.score - a.score);
}

/** Raises the importance of the warm memories that an agent's hints match, and drops the hints that it counted. */
export async function countHints(outer: Session, place: { agent_id: string; namespace?: string }): Promise<void> {
  const counted = (await pendingHints(outer, place)).filter(
    ({ namespace }) => namespace === (place.namespace ?? namespace),
  );
  if (counted.length === 0) return;
  const session = ofAgent(outer, place, WARM, facet("folder", "working"), facet("field", "id"));
  const amendments = [];
  for await (const memory of eachMemory(session, notesIn(session))) {
    const gain = GAIN.importance * matchOf(memory, counted);
    const importance = Math.min(1, Math.round(((memory.importance ?? NEUTRAL) + gain) * 100) / 100);
    if (gain > 0) amendments.push({ id: memory.id, fields: { importance } });
  }
  await amend(session, amendments);
  const isCounted = (hint: Hint): boolean => counted.some((one) => isDeepStrictEqual(one, hint));
  await pending.change(agentOf(outer, place), (all) => all.filter((hint) => !isCounted(hint)));
}
