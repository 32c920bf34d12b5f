import { z } from "zod";
import {
  countIn,
  entriesFor,
  procedures as listProcedures,
  reflections as listReflections,
  perform,
  reflect as reflectNow,
  type Session,
  StillroomError,
} from "../../memory/public.js";
import { countInput, type Place, verb } from "./request.js";
import { idOf, metadataOf, NEUTRAL } from "./rows.js";
import { inNamespace, namespaceOf, ofAgent, WARM } from "./tiers.js";

type Procedure = z.output<typeof listProcedures.output>["procedures"][number];

export interface Reflection {
  id: string;
  agent_id: string;
  content: string;
  key_insights: string[];
  contradictions: string[];
  source_warm_ids: string[];
  trigger_type: string;
  reflection_level: number;
  source_reflection_ids: string[];
  metadata: object;
  created_at: string;
  namespace: string;
}

const LEAST_FOR_META = 3;
const MAX_REFLECTIONS = 100;

export async function proceduresIn(session: Session, asked: { query?: string; limit: number }): Promise<Procedure[]> {
  return (await perform(listProcedures, session, asked)).procedures;
}

/** The stated confidence weighs as much as this many reported outcomes. */
const PRIOR_OUTCOMES = 4;

export function briefly({
  condition,
  action,
  confidence: stated = NEUTRAL,
  feedback: { up, down },
}: Procedure): object {
  const confidence = (stated * PRIOR_OUTCOMES + up) / (PRIOR_OUTCOMES + up + down);
  return { condition, action, confidence };
}

export const procedures = verb(
  "read",
  "List what to do when: rules of a condition and an action.",
  { q: z.string().optional(), limit: countInput(20, 100) },
  async (outer, { q, limit, ...place }) =>
    (await proceduresIn(ofAgent(outer, place), { query: q, limit })).map((procedure) => ({
      id: idOf(procedure.id),
      agent_id: place.agent_id,
      ...briefly(procedure),
      source_reflection_id: reflectionBehind(outer, procedure.id)[0] ?? null,
      access_count: procedure.uses,
      last_accessed: procedure.lastUsedAt ?? null,
      success_count: procedure.feedback.up,
      failure_count: procedure.feedback.down,
      ...lastOutcomeOf(outer, procedure.id),
      active: true,
      metadata: metadataOf(procedure),
      created_at: procedure.createdAt,
      namespace: namespaceOf(procedure.project),
    })),
);

/** A neutral outcome is journalled as a use, like any recall, so only the other two can be told. */
function lastOutcomeOf(session: Session, note: string): object {
  const [entry] = entriesFor(session, { note, event: "feedback", limit: 1 });
  if (!entry) return { last_outcome: null, last_outcome_at: null };
  return { last_outcome: entry.value === "up" ? "positive" : "negative", last_outcome_at: entry.time };
}

/** A reflection is known by its run, which also wrote its lessons. */
function reflectionBehind(session: Session, note: string): string[] {
  const run = entriesFor(session, { note, event: "write" }).at(-1)?.run;
  return run && entriesFor(session, { run, event: "reflect", limit: 1 }).length > 0 ? [idOf(run)] : [];
}

export async function reflectionsOf(outer: Session, place: Place, limit: number): Promise<Reflection[]> {
  const session = ofAgent(outer, place);
  const found = await perform(listReflections, session, { limit: MAX_REFLECTIONS });
  // One whose every insight was forgotten, or waits for review, has nothing to show.
  const made = found.reflections.filter(({ lessons }) => lessons.length > 0).slice(0, limit);
  return made.map(({ id, run = id, time, lessons }) => {
    const [entry] = entriesFor(session, { id });
    const level = Number(entry?.level ?? 1);
    const sources = [...new Set(lessons.flatMap(({ sources }) => sources))];
    return {
      id: idOf(run),
      agent_id: place.agent_id,
      content: lessons.map(({ statement }) => statement).join("\n"),
      key_insights: lessons.flatMap(({ kind, statement }) => (kind === "insight" ? statement : [])),
      contradictions: [],
      source_warm_ids: sources.map(idOf),
      trigger_type: String(entry?.trigger ?? "scheduled"),
      reflection_level: level,
      source_reflection_ids: level > 1 ? [...new Set(sources.flatMap((key) => reflectionBehind(outer, key)))] : [],
      metadata: {},
      created_at: time,
      namespace: namespaceOf(entry?.scope?.project),
    };
  });
}

export const reflections = verb(
  "read",
  "List what the language model concluded each time that it reflected, newest first.",
  { limit: countInput(10, MAX_REFLECTIONS) },
  (outer, { limit, ...place }) => reflectionsOf(outer, place, limit),
);

export const reflect = verb(
  "write",
  "Have the language model draw insights and procedures from the newest warm memories.",
  { trigger: z.enum(["manual", "threshold", "scheduled"]).default("manual"), limit: countInput(20, 100) },
  async (outer, { trigger, limit, ...place }) => {
    const session = inNamespace(outer, place);
    if (countIn(session, { where: WARM }) === 0) {
      throw new StillroomError("invalid_input", "There are no warm memories to reflect on. Consolidate first.");
    }
    const { run, reviewed, reflected } = await perform(reflectNow, session, { trigger, limit });
    return {
      ...{ id: idOf(run), agent_id: place.agent_id, insights_count: reflected, contradictions_count: 0 },
      ...{ source_memories_reviewed: reviewed, trigger_type: trigger, reflection_level: 1 },
    };
  },
);

export const metaReflect = verb(
  "write",
  "Have the language model look across its earlier reflections.",
  { limit: countInput(10, 50, LEAST_FOR_META) },
  async (outer, { limit, ...place }) => {
    const session = inNamespace(outer, place);
    const earlier = (await reflectionsOf(outer, place, limit)).filter((one) => one.reflection_level === 1);
    if (earlier.length < LEAST_FOR_META) {
      throw new StillroomError("invalid_input", `Need at least ${LEAST_FOR_META} reflections for a meta-reflection.`);
    }
    const { run, reflected } = await perform(reflectNow, session, { level: 2 });
    return {
      ...{ id: idOf(run), agent_id: place.agent_id, insights_count: reflected, contradictions_count: 0 },
      ...{ source_reflections_reviewed: earlier.length, reflection_level: 2 },
    };
  },
);
