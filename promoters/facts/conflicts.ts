import type { Indexes } from "../../indexers/indexes.js";
import { isRetired } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Day } from "../../notes/dates.js";
import type { Scope } from "../../notes/scope.js";
import { settlementOf } from "../../store/undo.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import { heldOn, type KnownClash, knownClashes } from "./compare.js";

export interface ConflictSide {
  /** The note's identity. */
  note: string;
  path: string;
  title: string;
  day: Day;
  /** The sentence that disagrees. */
  text: string;
}

/** Two working notes that disagree. */
export interface Conflict {
  id: string;
  /** `outdated`: the newer gives another value, and ranks first. `contradiction`: a person should choose. */
  type: KnownClash["type"];
  scope: Scope;
  older: ConflictSide;
  newer: ConflictSide;
}

export type Keep = "newer" | "older" | "both";

/** Which scopes the caller may see. Default: all. */
export type Visible = (scope: Scope) => boolean;

export interface OpenClash {
  clash: KnownClash;
  older: NoteRecord;
  newer: NoteRecord;
}

/** Clashes between current notes that nobody has settled, newest first. */
export function openClashes(catalog: Catalog, olderRow?: number): OpenClash[] {
  const { metadata } = catalog.indexes;
  const isSettled = (note: NoteRecord, id: string): boolean => settlementOf(metadata, note.key, id) !== undefined;
  const open = knownClashes(catalog, olderRow).flatMap((clash) => {
    const [older, newer] = [metadata.byRow(clash.older.row), metadata.byRow(clash.newer.row)];
    if (!older || !newer || [older, newer].some((note) => isRetired(note) || isSettled(note, clash.id))) return [];
    return [{ clash, older, newer }];
  });
  return open.sort((a, b) => heldOn(b.newer).localeCompare(heldOn(a.newer)) || a.clash.id.localeCompare(b.clash.id));
}

/** Disagreements that nobody has settled, newest first. */
export function listConflicts(indexes: Indexes, visible: Visible = () => true): Promise<Conflict[]> {
  return withCatalog(
    indexes,
    (catalog) =>
      openClashes(catalog)
        .filter(({ older }) => visible(older.scope))
        .map(describeConflict),
    { isBrowsing: true },
  );
}

export function describeConflict({ clash, older, newer }: OpenClash): Conflict {
  const side = ({ key, path, title, day }: NoteRecord, text: string): ConflictSide => ({
    note: key,
    path,
    title,
    day,
    text,
  });
  return {
    id: clash.id,
    type: clash.type,
    scope: older.scope,
    older: side(older, clash.older.text),
    newer: side(newer, clash.newer.text),
  };
}
