// What a purge and a cleaning share.
import { type Archive, catchUp, withArchive } from "../../archive/open.js";
import type { Indexes } from "../../indexers/indexes.js";
import { withLock } from "../../notes/lock.js";
import { JOBS_LOCK } from "../../schedules/runner.js";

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
