import { readFile } from "node:fs/promises";
import { applyChanges, type Cause, type Change } from "../../archive/editor.js";
import { eraseFromArchive, eraseFromSpool, shasByFile } from "../../archive/erase.js";
import { scanExpired } from "../../archive/live.js";
import { livePath, unexpiredName } from "../../archive/names.js";
import { type Archive, catchUp, withArchive } from "../../archive/open.js";
import type { Indexes } from "../../indexers/indexes.js";
import { fileOf, pathOf } from "../../notes/collections.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { appendJournal } from "../../notes/journal.js";
import { withLock } from "../../notes/lock.js";
import { listOf } from "../../notes/note.js";
import { sha256 } from "../../notes/text.js";
import { scrubCatalog } from "../../promoters/catalog/follow.js";
import { pruneRuns } from "../../schedules/queue.js";
import { JOBS_LOCK } from "../../schedules/runner.js";
import { eraseGaps } from "../health/gaps.js";
import { withDeparted } from "./departed.js";
import { findDeparted, refuseUnknown } from "./locate.js";
import { type Erasure, planErasures } from "./purge-plan.js";

export interface Purge {
  /** The notes that go, under each name that they have had, with every version. */
  erased: string[];
  /** Distilled pages that lose the lines which came from those, and their earlier versions. */
  trimmed: string[];
  /** Where the note itself came from. These stay, and may hold the same words. */
  sources: string[];
  /** False unless it was confirmed. */
  done: boolean;
}

/**
 * Erases a note and what was derived from it: from the tiers, `.expired/`, the archive, the spool and the indexes.
 * It cannot be undone, so without `confirmed` it only says what would go. No job runs meanwhile.
 */
export async function purge(
  indexes: Indexes,
  { note: reference, confirmed }: { note: string; confirmed: boolean },
  cause: Cause,
): Promise<Purge> {
  const { settings, metadata } = indexes;
  async function work(archive: Archive): Promise<Purge> {
    // A job that ran while this waited may have derived more from the note.
    await indexes.refresh([settings.paths.digests, settings.paths.notes]);
    if (archive.exists) await catchUp(archive);
    const unfinished = unfinishedPurges(indexes);
    const note = metadata.resolve(reference) ?? (await findDeparted(indexes, reference));
    if (!note && !wasPurged(indexes, reference)) refuseUnknown(reference);
    const departed = await withDeparted(settings, (index) => index.all());
    const erasures = note ? await planErasures(indexes, note, departed, shasByFile(archive)) : [];
    const pathHere = (file: string): string => livePath(settings, file) ?? file;
    if (confirmed) await erase(indexes, archive, erasures, unfinished, cause);
    return {
      erased: erasures.flatMap(({ files, remainder }) => (remainder ? [] : files.map(pathHere))),
      trimmed: erasures.filter(({ remainder }) => remainder).map(({ path }) => path),
      sources: note?.promotedFrom ?? [],
      done: confirmed,
    };
  }
  return withLock(settings.paths, JOBS_LOCK, () => withArchive(settings, {}, work));
}

function wasPurged({ settings, metadata }: Indexes, reference: string): boolean {
  return metadata.events({ event: "purge" }).some(({ note, file }) => {
    const path = pathOf(settings.collections, String(file));
    return (
      note === reference ||
      path === reference ||
      `/${file}`.replace(/\.md$/, "").endsWith(`/${reference.replace(/\.md$/, "")}`)
    );
  });
}

/** The names in the archive of each purge that began after the last one to end. */
function unfinishedPurges({ metadata }: Indexes): string[] {
  const after = metadata.events({ event: "purge-end", newestFirst: true, limit: 1 })[0]?.seq;
  return metadata.events({ event: "purge-start", after }).flatMap(({ files }) => listOf(files));
}

async function erase(
  indexes: Indexes,
  archive: Archive,
  erasures: readonly Erasure[],
  unfinished: readonly string[],
  cause: Cause,
): Promise<void> {
  const { settings } = indexes;
  const { actor, now = new Date() } = cause;
  const files = new Set([...unfinished, ...erasures.flatMap((erasure) => erasure.files)]);
  const tombstones = erasures
    .filter(({ remainder }) => !remainder)
    .map(({ key, path }) => ({ event: "purge" as const, actor, note: key, file: fileOf(settings.collections, path) }));
  await appendJournal(settings.paths, [{ event: "purge-start", actor, files: [...files] }, ...tombstones], now);

  await eraseFromArchive(archive, files, now);
  const expired = [...scanExpired(settings)].filter(([file]) => files.has(unexpiredName(file)));
  // Derived notes go first, so that after a crash the named note still leads to the rest.
  const targets: { path: string; note?: string; remainder?: string }[] = [
    ...expired.map(([, path]) => ({ path })),
    ...erasures.toReversed().map(({ key, path, remainder }) => ({ note: key, path, remainder })),
  ];
  const changes: Change[] = [];
  for (const { path, note, remainder } of targets) {
    const bytes = await unlessMissing(readFile(path));
    if (bytes) changes.push({ path, note, before: sha256(bytes), content: remainder ?? null, reason: "purged" });
  }
  const outcomes = await applyChanges(settings, changes, cause);
  await eraseFromSpool(archive, files);

  await indexes.refresh(erasures.map(({ path }) => path));
  await indexes.scrub();
  await scrubCatalog(indexes);
  // Reports of background runs quote notes, and an unanswered question may echo one.
  await pruneRuns(settings.paths, 0);
  await eraseGaps(settings.paths);
  await withDeparted(settings, (index) => index.scrub());
  const edited = changes.find((_, index) => outcomes[index] !== "done");
  if (edited) throw new StillroomError("conflict", `${edited.path} was edited during the purge. Run it again.`);
  await appendJournal(settings.paths, [{ event: "purge-end", actor }], now);
  await indexes.refresh([]);
}
