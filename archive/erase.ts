import { rm } from "node:fs/promises";
import { unlessMissing } from "../notes/errors.js";
import { sha256 } from "../notes/text.js";
import { syncFolder } from "../notes/write.js";
import { concurrently } from "./concurrently.js";
import { nameOfPlace, unexpiredName } from "./names.js";
import { type Archive, commit, prepare } from "./open.js";
import { whileEditing } from "./pending.js";
import { listShelves } from "./share.js";
import { spoolPath } from "./spool.js";
import { readUnarchived, versionsAmong } from "./unarchived.js";

const EMPTY = sha256("");

/** Every version that the archive or the spool holds of each file, as SHA-256 sums. The latest is last. */
export function shasByFile({ settings, inventory }: Archive): Map<string, string[]> {
  const shas = new Map<string, string[]>();
  for (const { file, sha } of [...inventory.contents(), ...versionsAmong(readUnarchived(settings, inventory))]) {
    if (sha && sha !== EMPTY) shas.set(file, [...(shas.get(file) ?? []), sha]);
  }
  return shas;
}

/**
 * Deletes every archived copy of these files, also those under `.expired/` and in `set-aside/`. A manifest records it,
 * so the chain still verifies. Returns how many copies there were.
 */
export async function eraseFromArchive(archive: Archive, files: ReadonlySet<string>, now: Date): Promise<number> {
  const { root, inventory } = archive;
  await prepare(archive);
  const places = new Map([...inventory.copies()].flat().map(({ at, file }) => [at, file]));
  for (const at of await listShelves(root, ["changes", "current", "set-aside"])) {
    if (!places.has(at)) places.set(at, nameOfPlace(at.replace(/^set-aside\/\w+\//, "")) ?? at);
  }
  const erased = new Map<string, string[]>();
  for (const [at, file] of places) {
    if (files.has(unexpiredName(file))) erased.set(file, [...(erased.get(file) ?? []), at]);
  }
  const purged = [...erased].map(([file, places]) => ({ file, erased: places }));
  if (purged.length > 0) await commit(archive, now, { purged });
  return purged.flatMap((purge) => purge.erased).length;
}

/** Deletes these files' versions from the spool. */
export function eraseFromSpool({ settings }: Archive, files: ReadonlySet<string>): Promise<void> {
  const { paths } = settings;
  return whileEditing(paths, async () => {
    // From the journal's start, since a run that was killed may have left drained copies behind.
    const versions = versionsAmong(readUnarchived(settings));
    const shas = versions.flatMap(({ file, sha }) => (sha && files.has(unexpiredName(file)) ? sha : []));
    await concurrently(shas, (sha) => rm(spoolPath(paths, sha), { force: true }));
    await unlessMissing(syncFolder(paths.spool));
  });
}
