import { isRetired } from "../../indexers/liveness.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import type { Happening } from "../../notes/events.js";
import type { Run } from "../../notes/run.js";
import { isWithin } from "../../notes/scope.js";
import { causeOf, transact } from "../../store/transaction.js";
import { RESTORED_MARK } from "../../store/undo.js";
import type { Catalog } from "../catalog/catalog.js";
import { openClashes } from "./conflicts.js";

/** Marks each note that a newer one has overtaken, and clears marks that no longer hold. Looks only at what changed. */
export async function markOutdated(catalog: Catalog, run: Run, actor: string): Promise<Record<string, number>> {
  const { indexes } = catalog;
  const pending = catalog.pending("facts", dayOf(run.now));
  const entries: Happening[] = [];
  const finished: string[] = [];
  let contradictions = 0;
  for (const item of pending.items) {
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
    if (!latest && isRestored(indexes.metadata, note)) continue;
    const about = { note: note.key, scope: note.scope };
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
    await transact(indexes, causeOf(actor, run), (tx) => tx.record(entries));
    catalog.db.write(() => finished.forEach(pending.finish));
  }
  return { outdated: entries.filter(({ event }) => event === "outdate").length, contradictions };
}

/**
 * Lifts every mark that the notes, as they are compared now, do not bear out, and returns how many. Run it on upgrading,
 * before `markOutdated`, so that the marks which a looser comparison made go in one run that can be undone.
 */
export async function withdrawUnsureMarks(catalog: Catalog, run: Run): Promise<number> {
  const { indexes } = catalog;
  const { metadata } = indexes;
  const everMarked = new Set(metadata.events({ event: "outdate" }).flatMap(({ note }) => note ?? []));
  const unsure = [...everMarked]
    .flatMap((key) => metadata.byKey(key) ?? [])
    .filter((note) => note.standing.outdatedBy && isWithin(note.scope, run.scope) && !isRetired(note))
    .filter(
      (note) => !openClashes(catalog, note.row).some(({ clash }) => clash.isOrdered) && !isRestored(metadata, note),
    );
  for (const { file, standing } of unsure)
    run.explain(`current again ${file}: ${standing.outdatedBy} does not surely replace it`);
  if (run.dryRun || unsure.length === 0) return unsure.length;
  const entries = unsure.map(({ key, scope }): Happening => ({ event: "settle", note: key, scope }));
  await transact(indexes, causeOf("promote", run), (tx) => tx.record(entries));
  return unsure.length;
}

/** A person undid the lifting of its mark, so the mark stays for as long as the newer note does. */
function isRestored(metadata: MetadataIndex, { key, standing }: NoteRecord): boolean {
  const newer = metadata.byKey(standing.outdatedBy ?? "");
  const mark = metadata.events({ note: key, event: "outdate" }).at(-1);
  return newer !== undefined && !isRetired(newer) && mark?.conflict === RESTORED_MARK;
}
