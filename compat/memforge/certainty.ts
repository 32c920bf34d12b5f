import { z } from "zod";
import {
  amend,
  DAY_MS,
  entriesFor,
  feedback,
  isEvictable,
  memoriesOf,
  type NoteRecord,
  notesIn,
  notesNumbered,
  perform,
  type Session,
  StillroomError,
  sliceWhole,
  textOf,
  worthOf,
} from "../../memory/public.js";
import { instantInput, rowInput, verb } from "./request.js";
import { consolidatedAt, contentOf, idOf, NEUTRAL, THRESHOLDS } from "./rows.js";
import { ofAgent, WARM } from "./tiers.js";

/** Good feedback, net of bad, that makes a memory established. */
const ESTABLISHED = 2;
const PREVIEW_CHARS = 200;
const STALE_DAYS = 90;

export const FEEDBACK = { positive: "up", negative: "down", neutral: "used" };
export const outcomeInput = z.enum(["positive", "negative", "neutral"]);

export function certaintyOf({ up, down, outdatedBy }: { up: number; down: number; outdatedBy?: string }): string {
  if (outdatedBy !== undefined || down > up) return "contested";
  return up - down >= ESTABLISHED ? "established" : "provisional";
}

export const epistemic = verb("read", "Count an agent's warm memories by how certain they are.", {}, (outer, place) => {
  const counts: Record<string, number> = { established: 0, provisional: 0, contested: 0, deprecated: 0, inferred: 0 };
  for (const { retired, standing } of notesIn(ofAgent(outer, place, WARM), { includeSuperseded: true })) {
    const status = retired ? "deprecated" : certaintyOf(standing);
    counts[status] = (counts[status] ?? 0) + 1;
  }
  return counts;
});

export const explain = verb(
  "read",
  "Show a warm memory's score, use and certainty, and what a sleep would do with it.",
  { warm_id: rowInput },
  async (outer, { agent_id, warm_id }) => {
    const session = ofAgent(outer, { agent_id }, WARM);
    const [note] = notesNumbered(session, [warm_id], { includeSuperseded: true });
    const [memory] = await memoriesOf(session, note ? [note] : []);
    if (!note || !memory) throw new StillroomError("not_found", `Warm memory ${warm_id} was not found.`);
    const { importance = NEUTRAL, confidence = NEUTRAL, lastUsedAt, createdAt } = memory;
    const idleDays = (Date.now() - Date.parse(lastUsedAt ?? createdAt)) / DAY_MS;
    return {
      id: idOf(memory.id),
      content_preview: sliceWhole(contentOf(memory), PREVIEW_CHARS),
      score: worthOf(memory),
      importance,
      confidence,
      epistemic_status: note.retired ? "deprecated" : certaintyOf(note.standing),
      evidence_count: 1 + memory.feedback.up,
      access_count: memory.uses,
      last_accessed: lastUsedAt ?? null,
      staleness_score: Math.min(1, Math.max(0, idleDays / STALE_DAYS)),
      revision_count: entriesFor(session, { note: memory.id, event: "update" }).length,
      consolidated_at: consolidatedAt(session, memory),
      valid_until: memory.expires === "never" ? null : (memory.expires ?? null),
      thresholds: {
        ...THRESHOLDS,
        would_evict_by_threshold: isEvictable(memory, {
          minWorth: THRESHOLDS.eviction,
          minImportance: THRESHOLDS.eviction,
        }),
        would_flag_low_confidence: confidence < THRESHOLDS.revision,
      },
    };
  },
);

/** Warm memories that are contested, or that state a confidence under the threshold. */
export function doubtedIn(session: Session, minConfidence: number): NoteRecord[] {
  return notesIn(session, { where: WARM }).filter(
    ({ standing, fields }) =>
      certaintyOf(standing) === "contested" || Number(textOf(fields.confidence)) < minConfidence,
  );
}

export const validity = verb(
  "write",
  "Set the time at which a warm memory leaves recall. With none, it no longer does.",
  { warm_id: rowInput, valid_until: instantInput.nullish() },
  async (outer, { agent_id, warm_id, valid_until }) => {
    const session = ofAgent(outer, { agent_id }, WARM);
    const notes = notesNumbered(session, [warm_id]);
    await amend(
      session,
      notes.map(({ key }) => ({ id: key, fields: { expires: valid_until ?? undefined } })),
    );
    return { updated: notes.length > 0 };
  },
);

export const procedureOutcome = verb(
  "write",
  "Say how following a procedure went. That moves its confidence and its rank.",
  { procedure_id: rowInput, outcome: outcomeInput },
  async (outer, { agent_id, procedure_id, outcome }) => {
    const session = ofAgent(outer, { agent_id });
    const [note] = notesNumbered(session, [procedure_id], { kinds: ["procedure", "fix"] });
    if (note) await perform(feedback, session, { id: note.key, value: FEEDBACK[outcome] });
    return { updated: note !== undefined };
  },
);
