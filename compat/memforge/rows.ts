import {
  type Memory,
  notesBehind,
  noteWithId,
  numberFor,
  RAW_TURN,
  type Session,
  SUMMARY_KIND,
  textOf,
  withoutSourceLinks,
} from "../../memory/public.js";
import { saidIn } from "../statement.js";

/** What MemForge takes a memory's importance or confidence to be until it knows better. */
export const NEUTRAL = 0.5;
/** The key in a memory's metadata by which a repeat of its text is found. */
export const TEXT_HASH = "_text_hash";
/** The key that names an event's session, which it leaves when it is consolidated. */
export const SESSION_ID = "_session_id";
export const THRESHOLDS = { eviction: 0.1, revision: 0.4 };

/** A string of digits, as MemForge's database driver gives its ids. */
export const idOf = (identity: string): string => String(numberFor(identity));

export function metadataOf({
  metadata: { [TEXT_HASH]: _hash, [SESSION_ID]: _session, [RAW_TURN]: _raw, ...metadata },
}: Memory): Record<string, unknown> {
  return metadata;
}

/** A summary's links to files mean nothing to this client. Its metadata names its events. */
export const contentOf = (memory: Memory): string =>
  memory.kind === SUMMARY_KIND ? withoutSourceLinks(memory.text) : saidIn(memory);

/** What the caller said of an event, in the terms that MemForge guesses from its words. */
export function signalsOf({ metadata: { _outcome_type: outcome }, importance = NEUTRAL }: Memory): object {
  const byOutcome = (choices: Record<string, string>): string | undefined =>
    new Map(Object.entries(choices)).get(String(outcome));
  return {
    urgency: outcome === "error" || importance >= 0.8 ? "high" : importance < 0.3 ? "low" : "medium",
    sentiment: byOutcome({ error: "negative", success: "positive" }) ?? "neutral",
    session_type: byOutcome({ error: "debug", decision: "plan" }) ?? "unknown",
  };
}

export function consolidatedAt(session: Session, { id, createdAt }: Memory): string {
  const promoted = Date.parse(textOf(noteWithId(session, id)?.fields.promoted) ?? "");
  return Number.isNaN(promoted) ? createdAt : new Date(promoted).toISOString();
}

/** A warm row holds one event, and so starts and ends at once, unless it is a summary. */
export function warmRow(session: Session, memory: Memory): object {
  const summary = memory.kind === SUMMARY_KIND ? noteWithId(session, memory.id) : undefined;
  const events = summary ? notesBehind(session, summary, "promoted_from") : [];
  const times = events.map(({ time }) => time).sort();
  return {
    id: idOf(memory.id),
    content: contentOf(memory),
    summary: summary ? contentOf(memory) : null,
    metadata: { ...metadataOf(memory), ...(summary && { source_hot_ids: events.map(({ key }) => idOf(key)) }) },
    consolidated_at: consolidatedAt(session, memory),
    time_start: times[0] ?? memory.createdAt,
    time_end: times.at(-1) ?? memory.createdAt,
  };
}
