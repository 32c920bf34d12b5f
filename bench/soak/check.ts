import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scanLive } from "../../archive/live.js";
import { archiveName, isJournal, livePath, unexpiredName } from "../../archive/names.js";
import { listShelves } from "../../archive/share.js";
import { verifyArchive } from "../../archive/verify.js";
import { withIndexes } from "../../indexers/indexes.js";
import { readJournal } from "../../notes/journal.js";
import type { Settings } from "../../notes/settings/load.js";
import { sha256 } from "../../notes/text.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import type { Acknowledged } from "./worker.js";

/** Runs the jobs once more, undisturbed, and returns all that is wrong then. */
export async function check(settings: Settings, writes: readonly Acknowledged[]): Promise<string[]> {
  const { paths } = settings;
  const faults: string[] = [];
  const indexed = await withIndexes(settings, async (indexes) => {
    faults.push(...indexes.setAsideCorrupt().map((path) => `corrupt index: ${path}`));
    for (const { job, error } of await runJobs(indexes, JOB_NAMES)) if (error) faults.push(`${job}: ${error.message}`);
    return indexes.metadata.count({ includeSuperseded: true, includeForgotten: true });
  });

  const { damage, unlisted, files, manifests } = await verifyArchive(settings);
  console.log(`archive verify: ${files} files, ${manifests} manifests, ${damage.length} damaged`);
  faults.push(...damage.map(({ path, fault }) => `${fault}: ${path}`), ...unlisted.map((at) => `unlisted: ${at}`));

  const notes = [...scanLive(settings).files].filter(([file]) => !isJournal(file));
  const inTiers = notes.filter(([file]) => file === unexpiredName(file)).length;
  if (indexed !== inTiers) faults.push(`${indexed} notes are indexed, and ${inTiers} are on disk`);
  const revisions = new Map<string, number>();
  for (const [file] of notes) {
    const path = livePath(settings, file) ?? file;
    if (revisions.has(unexpiredName(file))) faults.push(`doubled: ${file}`);
    revisions.set(unexpiredName(file), Number(/Revision (\d+)/.exec(readFileSync(path, "utf8"))?.[1]));
  }

  const shelved = await listShelves(paths.archive);
  const archived = new Set(shelved.map((at) => sha256(readFileSync(join(paths.archive, at)))));
  const entries = [...readJournal(paths)].flatMap((file) => file.entries).filter(({ actor }) => actor === "soak");
  const journalled = new Set(entries.map(({ after }) => after));
  for (const { path, revision, sha } of writes) {
    // A later revision is a write that was made, but killed before it was acknowledged.
    if (!((revisions.get(archiveName(settings, path)) ?? 0) >= revision)) faults.push(`lost: ${path} ${revision}`);
    if (!archived.has(sha)) faults.push(`not archived: ${path} ${revision}`);
    if (!journalled.has(sha)) faults.push(`not journalled: ${path} ${revision}`);
  }
  return faults;
}
