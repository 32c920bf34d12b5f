import {
  countIn,
  DAY_MS,
  EVERY_NOTE,
  entriesFor,
  health as examine,
  facet,
  graphSize,
  conflicts as listConflicts,
  memoriesOf,
  type NoteRecord,
  notesIn,
  perform,
  type Session,
  StillroomError,
  textOf,
} from "../../memory/public.js";
import { COLD } from "./cold.js";
import { entitiesIn, graphOf } from "./graph.js";
import { briefly, proceduresIn, reflectionsOf } from "./lessons.js";
import { countInput, verb } from "./request.js";
import { consolidatedAt, contentOf, idOf, NEUTRAL, THRESHOLDS, warmRow } from "./rows.js";
import { HOT, inNamespace, ofAgent, WARM } from "./tiers.js";

type Measure = "importance" | "confidence";

function measureOf({ fields }: NoteRecord, measure: Measure): number {
  const value = Number(textOf(fields[measure]));
  return Number.isFinite(value) ? value : NEUTRAL;
}

const stating = (session: Session, measure: Measure): NoteRecord[] =>
  notesIn(session, { where: facet("field", measure) });

function countBelow(session: Session, measure: Measure, threshold: number): number {
  return stating(session, measure).filter((note) => measureOf(note, measure) < threshold).length;
}

function summaryOf(session: Session): { total_memories: number; avg_importance: number; avg_confidence: number } {
  const total = countIn(session);
  const average = (measure: Measure): number =>
    total &&
    NEUTRAL + stating(session, measure).reduce((sum, note) => sum + measureOf(note, measure) - NEUTRAL, 0) / total;
  return { total_memories: total, avg_importance: average("importance"), avg_confidence: average("confidence") };
}

function lastSeen(session: Session): string | undefined {
  return notesIn(session, EVERY_NOTE, { order: "saved", limit: 1 })[0]?.modifiedAt;
}

export const stats = verb(
  "read",
  "Count an agent's memories in each tier, and its graph.",
  {},
  async (outer, place) => {
    const { agent_id, namespace } = place;
    if (!lastSeen(ofAgent(outer, { agent_id })))
      throw new StillroomError("not_found", `Agent '${agent_id}' not found.`);
    const session = ofAgent(outer, place);
    const { names, statedEdges } = await perform(graphSize, graphOf(outer, place), {});
    const timesOf = (event: string): string[] =>
      entriesFor(session, { event }).flatMap(({ scope, time }) =>
        namespace === undefined || scope?.project === session.caller.scope.project ? time : [],
      );
    return {
      agent_id,
      hot_count: countIn(session, { where: HOT }),
      warm_count: countIn(session, { where: WARM }),
      cold_count: countIn(session, COLD),
      entity_count: names,
      relationship_count: statedEdges,
      reflection_count: (await reflectionsOf(outer, place, 100)).length,
      last_consolidation: timesOf("consolidate")[0] ?? null,
      last_seen: lastSeen(session) ?? null,
    };
  },
);

export const health = verb(
  "read",
  "Measure the warm tier: importance, use, staleness, gaps.",
  {},
  async (outer, place) => {
    const session = ofAgent(outer, place, WARM);
    const summary = summaryOf(session);
    const shareOf = (count: number): number => summary.total_memories && count / summary.total_memories;
    const notesWith = (event: string, days: number): unknown[] =>
      entriesFor(session, { event, since: new Date(Date.now() - days * DAY_MS).toISOString() }).map(({ note }) => note);
    const { stale, outdated, gaps } = await perform(examine, session, { limit: 1 });
    return {
      agent_id: place.agent_id,
      ...summary,
      memories_below_eviction: countBelow(session, "importance", THRESHOLDS.eviction),
      memories_below_revision: countBelow(session, "confidence", THRESHOLDS.revision),
      revision_velocity_24h: notesWith("update", 1).length,
      knowledge_stability_pct: 100 * Math.max(0, 1 - shareOf(new Set(notesWith("update", 7)).size)),
      retrieval_count_24h: notesWith("use", 1).length,
      contradiction_rate: shareOf(outdated.count),
      stale_memory_count: stale.count,
      avg_staleness: shareOf(stale.count),
      knowledge_gap_count_7d: gaps.count,
    };
  },
);

export const conflicts = verb(
  "read",
  "List pairs of warm memories that disagree.",
  { limit: countInput(50, 500) },
  async (outer, { limit, ...place }) => {
    const found = await perform(listConflicts, ofAgent(outer, place), { limit });
    return found.conflicts.map(({ id, type, older, newer }) => ({
      ...{ id: idOf(id), agent_id: place.agent_id, type },
      older: { id: idOf(older.note), content: older.text },
      newer: { id: idOf(newer.note), content: newer.text },
    }));
  },
);

export const resume = verb(
  "read",
  "A warm start: the most important memories, procedures and open contradictions.",
  { limit: countInput(5, 20) },
  async (outer, { limit, ...place }) => {
    const [session, warm] = [inNamespace(outer, place), inNamespace(outer, place, WARM)];
    const unrated = notesIn(warm, { where: { not: facet("field", "importance") } }, { limit });
    const weightiest = [...stating(warm, "importance"), ...unrated].sort(
      (a, b) => measureOf(b, "importance") - measureOf(a, "importance") || b.time.localeCompare(a.time),
    );
    const [top, recent, rules, open, entities, [latestReflection = null]] = await Promise.all([
      memoriesOf(warm, weightiest.slice(0, limit)),
      memoriesOf(warm, notesIn(warm, {}, { limit })),
      proceduresIn(session, { limit }),
      perform(listConflicts, session, { limit }),
      entitiesIn(inNamespace(outer, place, { not: HOT }), limit),
      reflectionsOf(outer, place, 1),
    ]);
    const seen = lastSeen(session);
    return {
      agent_id: place.agent_id,
      time_since_last_activity_ms: seen ? Math.max(0, Date.now() - Date.parse(seen)) : null,
      top_memories: top.map((memory) => ({
        ...{ id: idOf(memory.id), content: contentOf(memory), importance: memory.importance ?? NEUTRAL },
        consolidated_at: consolidatedAt(warm, memory),
      })),
      active_procedures: rules.map(briefly),
      open_contradictions: open.conflicts.map(({ older, newer }) => `"${older.text}" against "${newer.text}"`),
      memory_health: summaryOf(warm),
      // The guide's names.
      recent: recent.map((memory) => warmRow(warm, memory)),
      ...{ entities, procedures: rules.map(briefly), latestReflection },
    };
  },
);
