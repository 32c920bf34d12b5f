import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import { withInventory } from "./inventory.js";
import { livePath } from "./names.js";
import { readPatiently } from "./patient-read.js";
import { readSpooled } from "./spool.js";

/** The bytes with this SHA-256, from the spool or the archive. Throws `unavailable` if the archive's mount hangs. */
export async function readVersion(settings: Settings, sha: string): Promise<Buffer | undefined> {
  return (await readVersions(settings, [sha])).get(sha);
}

/** Many at once. The share is asked only for what this machine lacks, and never from this process. */
export async function readVersions(settings: Settings, shas: readonly string[]): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  const take = (bytes: Buffer | undefined): unknown => bytes && found.set(sha256(bytes), bytes);
  const readLocal = async (path: string): Promise<unknown> => take(await unlessMissing(readFile(path)));
  await concurrently(shas, async (sha) => take(await readSpooled(settings.paths, sha)));
  const lacking = shas.filter((sha) => !found.has(sha));
  if (lacking.length === 0) return found;

  const copies = await withInventory(settings.paths, { keep: false }, (inventory) =>
    lacking.flatMap((sha) => inventory.copiesWith("sha", sha)),
  );
  await concurrently([...new Set(copies.flatMap(({ file }) => livePath(settings, file) ?? []))], readLocal);
  const shelved = copies.filter(({ sha }) => !found.has(sha)).map(({ at }) => join(settings.paths.archive, at));
  if (!settings.archive.path) await concurrently(shelved, readLocal);
  else if (shelved.length > 0) (await readPatiently(settings, shelved)).forEach(take);
  return found;
}
