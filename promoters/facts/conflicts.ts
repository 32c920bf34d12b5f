import type { Cause } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { type Day, dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import { appendJournal, type NewEntry } from "../../notes/journal.js";
import type { Run } from "../../notes/run.js";
import type { Scope } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import { isRetired, isWithin } from "../catalog/shelf.js";
import { changeFrontmatter, makeChanges } from "../edit.js";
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

function openClashes(catalog: Catalog, olderRow?: number): OpenClash[] {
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

/** Marks each note that a newer one has overtaken, and clears marks that no longer hold. Looks only at what changed. */
export async function markOutdated(catalog: Catalog, run: Run, actor: string): Promise<Record<string, number>> {
  const { indexes } = catalog;
  const chores = catalog.chores("facts", dayOf(run.now));
  const entries: NewEntry[] = [];
  const finished: string[] = [];
  let contradictions = 0;
  for (const item of chores.items) {
    const note = indexes.metadata.byRow(Number(item));
    if (note && !isWithin(note.scope, run.scope)) continue;
    finished.push(item);
    if (!note || isRetired(note)) continue;
    const clashes = openClashes(catalog, note.row);
    for (const { clash, newer } of clashes.filter(({ clash }) => clash.type === "contradiction")) {
      contradictions += 1;
      run.explain(
        `contradiction ${clash.id}: "${clash.older.text}" (${note.file}) against "${clash.newer.text}" (${newer.file})`,
      );
    }
    const latest = clashes.find(({ clash }) => clash.isOrdered);
    if (latest?.newer.key === note.standing.outdatedBy) continue;
    const about = { actor, run: run.id, note: note.key, scope: note.scope };
    entries.push(
      latest
        ? { ...about, event: "outdate", by: latest.newer.key, conflict: latest.clash.id }
        : { ...about, event: "settle" },
    );
    run.explain(
      latest
        ? `outdated ${note.file}: "${latest.clash.older.text}" is now "${latest.clash.newer.text}"`
        : `current again ${note.file}`,
    );
  }
  if (!run.dryRun) {
    await appendJournal(indexes.settings.paths, entries, run.now);
    if (entries.length > 0) await indexes.refresh([]);
    catalog.db.write(() => finished.forEach(chores.finish));
  }
  return { outdated: entries.filter(({ event }) => event === "outdate").length, contradictions };
}

/** Disagreements that nobody has settled, newest first. */
export function listConflicts(indexes: Indexes, visible: Visible = () => true): Promise<Conflict[]> {
  return withCatalog(indexes, (catalog) =>
    openClashes(catalog)
      .filter(({ older }) => visible(older.scope))
      .map(describe),
  );
}

/** The note that is kept supersedes the other. With `both`, neither is marked and the pair is not raised again. */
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
    const { older, newer } = open;
    const [kept, other] = keep === "older" ? [older, newer] : [newer, older];
    if (keep !== "both") {
      const change = await changeFrontmatter(kept, { supersedes: [...kept.supersedes, other.key] }, "conflict settled");
      const [left] = await makeChanges(indexes, [change], cause);
      if (left) throw new StillroomError("conflict", `${kept.path} changed meanwhile. Try again.`);
    }
    const settled = {
      event: "settle",
      actor: cause.actor,
      run: cause.run,
      note: older.key,
      scope: older.scope,
      conflict: id,
      keep,
    };
    await appendJournal(settings.paths, [settled], cause.now);
    await indexes.refresh([]);
    // A third note may still be newer.
    catalog.addChore("facts", older.row);
    return describe(open);
  });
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
