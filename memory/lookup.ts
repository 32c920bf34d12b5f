import { mayChange, visibleTo } from "../access/caller.js";
import type { Filter } from "../indexers/filter.js";
import type { ListOptions } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import type { Settings } from "../notes/settings/load.js";
import { type SearchResult, search } from "../recall/search.js";
import { withinPeriod } from "./inputs.js";
import { EVERY_NOTE, MAX_BATCH, type Memory, memoriesOf } from "./memory.js";
import type { Session } from "./operation.js";

// How operations and dialects list and look up notes. Each answer holds only notes that the caller may see.

export const settingsOf = ({ indexes }: Session): Settings => indexes.settings;

export function hasWriter(session: Session): boolean {
  const { agent, command, url, model } = settingsOf(session).writer;
  return Boolean(agent ?? command ?? url ?? model);
}

export function notesIn({ indexes, caller }: Session, filter: Filter = {}, options?: ListOptions): NoteRecord[] {
  return indexes.metadata.list(visibleTo(caller, filter), options);
}

/** `notesIn`, less those that are only shared with the caller. */
export function changeableNotesIn(session: Session, filter: Filter, options?: ListOptions): NoteRecord[] {
  return notesIn(session, filter, options).filter(({ scope }) => mayChange(session.caller, scope));
}

export function countIn({ indexes, caller }: Session, filter: Filter = {}): number {
  return indexes.metadata.count(visibleTo(caller, filter));
}

/** A plain search that, unlike the operation, notes no gap when it finds nothing. */
export function searchIn({ indexes, caller }: Session, query: string, limit: number): Promise<SearchResult> {
  return search(indexes, query, { filter: visibleTo(caller), limit, plain: true });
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

export interface PageRequest extends Pick<ListOptions, "order"> {
  /** Days or instants of creation, both inclusive. */
  from?: string;
  to?: string;
  limit: number;
  offset: number;
}

/** One page of the memories that pass a filter. `countAll` costs a second query. */
export async function pageIn(
  session: Session,
  filter: Filter,
  { from, to, order, limit, offset }: PageRequest,
): Promise<{ memories: Memory[]; nextOffset?: number; countAll(): number }> {
  const wanted = withinPeriod(filter, { from, to });
  const notes = notesIn(session, wanted, { order, offset, limit: limit + 1 });
  return {
    memories: await memoriesOf(session, notes.slice(0, limit)),
    nextOffset: notes.length > limit ? offset + limit : undefined,
    countAll: () => countIn(session, wanted),
  };
}
