import type { Cause } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isRetired } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Day } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import type { NewEntry } from "../../notes/events.js";
import { appendJournal } from "../../notes/journal.js";
import { readNote } from "../../notes/note.js";
import type { Scope } from "../../notes/scope.js";
import { changeFrontmatter, makeChanges } from "../../store/edit.js";
import { blocksOf, withoutEmphasis } from "../catalog/blocks.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import { isPromoted } from "../promote/note.js";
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

interface OpenClash {
  clash: KnownClash;
  older: NoteRecord;
  newer: NoteRecord;
}

/** Clashes between current notes that nobody has settled, newest first. */
export function openClashes(catalog: Catalog, olderRow?: number): OpenClash[] {
  const { metadata } = catalog.indexes;
  const isSettled = (note: NoteRecord, id: string): boolean =>
    metadata.events({ note: note.key, event: "settle" }).some(({ conflict }) => conflict === id);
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
        .map(describe),
    { isBrowsing: true },
  );
}

/**
 * The note that is kept supersedes the other. If the other says more besides, only its losing lines leave recall.
 * With `both`, neither is marked, and the pair is not raised again.
 */
export async function settleConflict(
  indexes: Indexes,
  id: string,
  keep: Keep,
  cause: Cause,
  visible: Visible = () => true,
): Promise<Conflict> {
  const { settings } = indexes;
  return withCatalog(indexes, async (catalog) => {
    const open = openClashes(catalog).find(({ clash, older }) => clash.id === id && visible(older.scope));
    if (!open)
      throw new StillroomError("not_found", `There is no open conflict ${id}. Run \`stillroom review\` to list them.`);
    const { clash, older } = open;
    const sides = [
      { note: open.newer, text: clash.newer.text },
      { note: older, text: clash.older.text },
    ] as const;
    const [kept, loser] = keep === "older" ? [sides[1], sides[0]] : sides;
    const about = { actor: cause.actor, run: cause.run, scope: older.scope };
    const entries: NewEntry[] = [{ ...about, event: "settle", note: older.key, conflict: id, keep }];
    const lines = keep === "both" ? undefined : await linesAmongOthers(loser.note, loser.text);
    if (lines) entries.unshift({ ...about, event: "mute", note: loser.note.key, lines });
    else if (keep !== "both") await supersede(indexes, kept.note, loser.note, cause);
    await appendJournal(settings.paths, entries, cause.now);
    await indexes.refresh([]);
    // A third note may still be newer.
    catalog.addPending("facts", older.row);
    return describe(open);
  });
}

/** The lines that hold a sentence, unless they are all that the note says. */
async function linesAmongOthers(note: NoteRecord, sentence: string): Promise<string[] | undefined> {
  const blocks = isPromoted(note) ? [] : blocksOf((await readNote(note.path)).body);
  const holding = blocks.filter(({ text }) => withoutEmphasis(text).includes(sentence));
  return holding.length < blocks.length ? holding.flatMap(({ marks }) => marks) : undefined;
}

async function supersede(indexes: Indexes, kept: NoteRecord, other: NoteRecord, cause: Cause): Promise<void> {
  const change = await changeFrontmatter(kept, { supersedes: [...kept.supersedes, other.key] }, "conflict settled");
  const [left] = await makeChanges(indexes, [change], cause);
  if (left) throw new StillroomError("conflict", `${kept.path} changed meanwhile. Try again.`);
}

function describe({ clash, older, newer }: OpenClash): Conflict {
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
