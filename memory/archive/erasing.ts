// What a purge and a cleaning share.
import { type Archive, catchUp, withArchive } from "../../archive/open.js";
import type { Indexes } from "../../indexers/indexes.js";
import { withLock } from "../../notes/lock.js";
import { scrubCatalog } from "../../promoters/catalog/follow.js";
import { pruneRuns } from "../../schedules/queue.js";
import { JOBS_LOCK } from "../../schedules/runner.js";
import { eraseGaps } from "../health/gaps.js";
import { withDeparted } from "./departed.js";

/** Runs `work` on an archive and indexes that are current, while no job runs. */
export function withJobsHeld<T>(indexes: Indexes, work: (archive: Archive) => Promise<T>): Promise<T> {
  const { settings } = indexes;
  // The archive comes first, so that waiting for its mount holds up no job.
  return withArchive(settings, {}, async (archive) => {
    if (archive.exists) await catchUp(archive);
    return withLock(settings.paths, JOBS_LOCK, async () => {
      // A job that ran while this waited may have written more notes.
      await indexes.refresh([settings.paths.digests, settings.paths.notes]);
      return work(archive);
    });
  });
}

/** Leaves no trace of removed text in anything that was derived from the notes. */
export async function scrubDerived(indexes: Indexes): Promise<void> {
  const { settings } = indexes;
  await indexes.scrub();
  await scrubCatalog(indexes);
  // Reports of background runs quote notes, and an unanswered question may echo one.
  await pruneRuns(settings.paths, 0);
  await eraseGaps(settings.paths);
  await withDeparted(settings, (index) => index.scrub());
}
