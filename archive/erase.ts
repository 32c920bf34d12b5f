import { rm } from "node:fs/promises";
import { unlessMissing } from "../notes/errors.js";
import type { Paths } from "../notes/paths.js";
import { sha256 } from "../notes/text.js";
import { syncFolder } from "../notes/write.js";
import { concurrently } from "./concurrently.js";
import type { Copy, Manifest } from "./manifest.js";
import { nameOfPlace } from "./names.js";
import { type Archive, commit, prepare } from "./open.js";
import { whileEditing } from "./pending.js";
import { listShelves, stage } from "./share.js";
import { spoolPath } from "./spool.js";
import { byFile } from "./unarchived.js";

/** One version of one file, by its name in the archive. */
export interface Kept {
  file: string;
  sha: string;
}

/**
 * Deletes the archived copies of these versions, or puts `replacement` in their place. Copies of the same files that no
 * manifest lists, such as those in `set-aside/`, go too. A manifest records it, so the chain still verifies.
 */
export async function eraseFromArchive(
  archive: Archive,
  versions: readonly (Kept & { replacement?: Buffer })[],
  now: Date,
): Promise<void> {
  const { root, inventory } = archive;
  await prepare(archive);
  const strays = await straysOf(archive);
  const purged: Manifest["purged"] = [];
  const stored: Copy[] = [];
  for (const [file, ofFile] of byFile(versions)) {
    const purge: Required<Manifest["purged"][number]> = {
      file,
      erased: strays.get(file)?.map(({ at }) => at) ?? [],
      versions: [],
    };
    for (const { sha, replacement } of ofFile) {
      const places = inventory.copiesWith("file", file).flatMap((copy) => (copy.sha === sha ? copy.at : []));
      const by = replacement && sha256(replacement);
      if (places.length > 0) purge.versions.push({ sha, by });
      purge.erased.push(...places);
      if (!replacement || !by) continue;
      for (const copy of places.map((at) => ({ file, at, sha: by, size: replacement.length }))) {
        await stage(root, copy, replacement);
        stored.push(copy);
      }
    }
    if (purge.erased.length > 0) purged.push(purge);
  }
  if (purged.length > 0) await commit(archive, now, { purged, stored });
}

async function straysOf({ root, inventory }: Archive): Promise<Map<string, { file: string; at: string }[]>> {
  const places = await listShelves(root, ["changes", "current", "set-aside"]);
  const unlisted = places.filter((at) => inventory.copiesWith("at", at).length === 0);
  return byFile(unlisted.map((at) => ({ at, file: nameOfPlace(at.replace(/^set-aside\/\w+\//, "")) ?? at })));
}

export function eraseFromSpool(paths: Paths, versions: readonly Kept[]): Promise<void> {
  return whileEditing(paths, async () => {
    await concurrently(versions, ({ sha }) => rm(spoolPath(paths, sha), { force: true }));
    await unlessMissing(syncFolder(paths.spool));
  });
}
