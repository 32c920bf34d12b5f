import { visibleTo } from "../access/caller.js";
import type { Filter } from "../indexers/filter.js";
import type { ListOptions } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import type { Settings } from "../notes/settings/load.js";
import { EVERY_NOTE, MAX_BATCH, type Memory, memoriesOf } from "./memory.js";
import type { Session } from "./operation.js";

// What a dialect may look up. Each answer holds only notes that the caller may see.

export const settingsOf = ({ indexes }: Session): Settings => indexes.settings;

export function hasWriter(session: Session): boolean {
  const { command, url, model } = settingsOf(session).writer;
  return Boolean(command ?? url ?? model);
}

export function notesIn({ indexes, caller }: Session, filter: Filter = {}, options?: ListOptions): NoteRecord[] {
  return indexes.metadata.list(visibleTo(caller, filter), options);
}

export function countIn({ indexes, caller }: Session, filter: Filter = {}): number {
  return indexes.metadata.count(visibleTo(caller, filter));
}

/** The note with exactly this identity. */
export function noteWithId({ indexes, caller }: Session, id = "", among: Filter = EVERY_NOTE): NoteRecord | undefined {
  const note = indexes.metadata.byKey(id);
  return note && indexes.metadata.passes(note.row, visibleTo(caller, among)) ? note : undefined;
}

/** The note that a path, or the end of one, names. */
export function noteNamed({ indexes, caller }: Session, reference: string, among: Filter = {}): NoteRecord | undefined {
  return indexes.metadata.resolve(reference, visibleTo(caller, among));
}

/** The notes that this one supersedes, or that it was drawn from. */
export function notesBehind(session: Session, note: NoteRecord, link: "supersedes" | "promoted_from"): NoteRecord[] {
  return session.indexes.metadata.targets(note.row, link).filter(({ key }) => noteWithId(session, key));
}

/** Reads a batch at a time, so that few files are open at once. */
export async function* eachMemory(session: Session, notes: readonly NoteRecord[]): AsyncGenerator<Memory> {
  for (let start = 0; start < notes.length; start += MAX_BATCH) {
    yield* await memoriesOf(session, notes.slice(start, start + MAX_BATCH));
  }
}
