import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import type { Archive } from "./open.js";
import { whileEditing } from "./pending.js";
import { readSpooled, spoolPath } from "./spool.js";
import { readUnarchived, versionsAmong } from "./unarchived.js";

/**
 * Removes from the spool each of these versions that has been read back from the archive, unless a write has named it
 * again since. Returns a line for each that the manifests list and the shelves lack.
 */
export async function drain({ settings, root, inventory }: Archive, spooled: readonly string[]): Promise<string[]> {
  const { paths } = settings;
  const done: string[] = [];
  const problems: string[] = [];
  // Outside the lock, so that no write waits on the mount.
  await concurrently(spooled, async (sha) => {
    const copies = inventory.copiesWith("sha", sha);
    for (const { at } of copies) {
      const bytes = await unlessMissing(readFile(join(root, at)));
      if (bytes && sha256(bytes) === sha) return void done.push(sha);
    }
    if (!(await readSpooled(paths, sha))) done.push(sha);
    else if (copies[0]) {
      const advice = "so its version stays in the spool; `stillroom archive repair` puts it back";
      problems.push(`${join(root, copies[0].at)} is missing or altered, ${advice}`);
    }
  });
  if (done.length === 0) return problems;
  await whileEditing(paths, async () => {
    const needed = new Set(versionsAmong(readUnarchived(settings, inventory)).map(({ sha }) => sha));
    await concurrently(done, async (sha) => needed.has(sha) || rm(spoolPath(paths, sha), { force: true }));
  });
  return problems;
}
