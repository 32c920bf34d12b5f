import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { SCOPE_KEYS, type Scope } from "../../notes/scope.js";

/** A scope as text. Jobs merge and compare notes only within one scope, so nothing passes between owners or projects. */
export type ScopeKey = string;

export function scopeKeyOf(scope: Scope): ScopeKey {
  return JSON.stringify(scope, SCOPE_KEYS);
}

export function scopeOf(scopeKey: ScopeKey): Scope {
  return JSON.parse(scopeKey);
}

/** Whether `scope` has every part that `outer` sets. */
export function isWithin(scope: Scope, outer: Scope = {}): boolean {
  return SCOPE_KEYS.every((part) => outer[part] === undefined || outer[part] === scope[part]);
}

/** Forgotten or superseded. */
export function isRetired(note: NoteRecord): boolean {
  return note.standing.forgotten || note.supersededBy !== undefined;
}

/** Whether the journal shows that a note of this identity was once written, or was turned down. It never comes back. */
export function hasHistory(metadata: MetadataIndex, key: string): boolean {
  return metadata.events({ note: key }).some(({ event }) => event !== "judge" && event !== "back-off");
}
