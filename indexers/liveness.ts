// Whether a note is in recall: as a test of one note, and as a condition for an index.
import { addDays } from "../notes/dates.js";
import type { JournalEntry } from "../notes/events.js";
import type { NoteFacts } from "../notes/note.js";
import { type Condition, FORGOTTEN } from "./filter.js";
import type { MetadataIndex } from "./metadata/metadata-index.js";
import type { NoteRecord } from "./metadata/record.js";

export const STATUSES = ["active", "superseded", "expired", "forgotten"] as const;

export type NoteStatus = (typeof STATUSES)[number];

export function statusOf(note: NoteRecord, now: Date = new Date()): NoteStatus {
  if (note.standing.forgotten) return "forgotten";
  if (note.retired) return "superseded";
  return isExpired(note, now) ? "expired" : "active";
}

/** The notes to which `statusOf` gives this status. Lift the filter's own defaults to see any but the active. */
export function withStatus(status: NoteStatus, now: Date = new Date()): Condition {
  const superseded: Condition = { field: "retired" };
  const expired: Condition = { field: "expires_at", to: now.toISOString() };
  const conditions: Record<NoteStatus, Condition> = {
    forgotten: FORGOTTEN,
    superseded: { all: [superseded, { not: FORGOTTEN }] },
    expired: { all: [expired, { not: superseded }, { not: FORGOTTEN }] },
    active: { not: { any: [expired, superseded, FORGOTTEN] } },
  };
  return conditions[status];
}

/** Not forgotten, superseded or expired. */
export function isLive(note: NoteRecord, now: Date = new Date()): boolean {
  return statusOf(note, now) === "active";
}

/** Live, and not marked as possibly outdated by a newer note. */
export function isCurrent(note: NoteRecord): boolean {
  return isLive(note) && note.standing.outdatedBy === undefined;
}

/** Forgotten or superseded: what it says is no longer held, whereas an expired note has only left its tier. */
export function isRetired(note: NoteRecord): boolean {
  return note.standing.forgotten || note.retired !== undefined;
}

/** A note leaves recall when its time is up, whether or not the expire job has moved its file yet. */
export function isExpired({ leavesAt }: Pick<NoteRecord, "leavesAt">, now: Date = new Date()): boolean {
  return leavesAt !== undefined && leavesAt <= now.toISOString();
}

/** The instant that a note's `expires` names. One with no time of day lasts to that day's end. */
export function statedExpiry({ expires, expiresAt }: Pick<NoteFacts, "expires" | "expiresAt">): string | undefined {
  // The day after 9999-12-31, a common way to say "never", has no ISO spelling that sorts.
  if (expiresAt || expires === undefined || expires === "never" || expires.startsWith("9999")) return expiresAt;
  return new Date(`${addDays(expires, 1)}T00:00`).toISOString();
}

/** Whether the journal shows that a note of this identity was once written, or was turned down. It never comes back. */
export function hasHistory(metadata: MetadataIndex, key: string): boolean {
  const entries = metadata.events({ note: key });
  const undone = entries.filter(({ id, event }) => event === "reject" && entries.some((later) => later.undone === id));
  const isVoid = (entry: JournalEntry): boolean => undone.some(({ id }) => id === entry.id || id === entry.undone);
  return entries.some((entry) => entry.event !== "judge" && entry.event !== "back-off" && !isVoid(entry));
}
