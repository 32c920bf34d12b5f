import { type Memory, noteWithId, numberFor, type Session, textOf } from "../../memory/public.js";

/** What MemForge takes a memory's importance or confidence to be until it knows better. */
export const NEUTRAL = 0.5;
/** The key in a memory's metadata by which a repeat of its text is found. */
export const TEXT_HASH = "_text_hash";

/** A string of digits, as MemForge's database driver gives its ids. */
export const idOf = (identity: string): string => String(numberFor(identity));

export function metadataOf({ metadata: { [TEXT_HASH]: _, ...metadata } }: Memory): Record<string, unknown> {
  return metadata;
}

export function consolidatedAt(session: Session, { id, createdAt }: Memory): string {
  const promoted = Date.parse(textOf(noteWithId(session, id)?.fields.promoted) ?? "");
  return Number.isNaN(promoted) ? createdAt : new Date(promoted).toISOString();
}

/** A warm row holds one event, so it starts and ends at once. */
export function warmRow(session: Session, memory: Memory): object {
  return {
    id: idOf(memory.id),
    content: memory.text,
    metadata: metadataOf(memory),
    consolidated_at: consolidatedAt(session, memory),
    time_start: memory.createdAt,
    time_end: memory.createdAt,
  };
}
