import { isRetired } from "../../indexers/liveness.js";
import { dayOf } from "../../notes/dates.js";
import type { NewEntry } from "../../notes/events.js";
import { appendJournal } from "../../notes/journal.js";
import type { Run } from "../../notes/run.js";
import { isWithin } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import { openClashes } from "./conflicts.js";

/** Marks each note that a newer one has overtaken, and clears marks that no longer hold. Looks only at what changed. */
export async function markOutdated(catalog: Catalog, run: Run, actor: string): Promise<Record<string, number>> {
  const { indexes } = catalog;
  const pending = catalog.pending("facts", dayOf(run.now));
  const entries: NewEntry[] = [];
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
    catalog.db.write(() => finished.forEach(pending.finish));
  }
  return { outdated: entries.filter(({ event }) => event === "outdate").length, contradictions };
}
