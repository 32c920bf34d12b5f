import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { dayOf } from "../notes/dates.js";
import { codeOf } from "../notes/errors.js";
import type { Run } from "../notes/run.js";
import { adopt } from "./adopt.js";
import type { Additions, Copy, Version } from "./manifest.js";
import { shelfPath } from "./names.js";
import type { Archive } from "./open.js";
import { stage } from "./share.js";
import { withoutRepeats } from "./unarchived.js";

/**
 * Plans where one file's new versions go, and stages their bytes. The last lies in `current/`, and every earlier one
 * in the day's `changes/`, at a path that nothing has had. `taken` holds the paths that this run has given out.
 */
export async function keepVersions(
  { root, inventory }: Archive,
  { now, dryRun }: Run,
  { file, history, contents }: { file: string; history: Version[]; contents: ReadonlyMap<string, Buffer> },
  taken: Set<string>,
): Promise<Additions> {
  const versions = withoutRepeats(history, inventory.latest(file)?.sha);
  if (versions.length === 0) return { versions, stored: [] };
  const current = `current/${shelfPath(file)}`;
  const known = inventory.copiesWith("file", file);
  const occupant = await whatLiesAt(join(root, current));
  // Something else put a file here, such as Forge's mirror.
  const stray = occupant === "file" && !known.some(({ at }) => at === current) && (await adopt(root, current, now));
  const shelved = stray ? [...known, stray.copy] : known;
  const inCurrent = shelved.find(({ at }) => at === current);

  async function placeInChanges(): Promise<string> {
    for (let count = 1; ; count++) {
      const at = `changes/${dayOf(now)}/${count > 1 ? `_${count}/` : ""}${shelfPath(file)}`;
      if (taken.has(at) || inventory.copiesWith("at", at).length > 0) continue;
      taken.add(at);
      if ((await whatLiesAt(join(root, at))) === "nothing") return at;
    }
  }

  const last = versions.findLast(({ sha }) => sha)?.sha;
  const replacesCurrent = last && last !== inCurrent?.sha && occupant !== "obstacle";
  const displacedTo = replacesCurrent && inCurrent ? await placeInChanges() : undefined;
  const stored: Copy[] = stray ? [stray.copy] : [];
  for (const [sha, bytes] of contents) {
    const isCurrent = replacesCurrent && sha === last;
    if (!isCurrent && shelved.some((copy) => copy.sha === sha)) continue;
    const place = isCurrent ? { at: current, displacedTo } : { at: await placeInChanges() };
    const copy = { file, sha, size: bytes.length, ...place };
    if (!dryRun) await stage(root, copy, bytes);
    stored.push(copy);
  }
  return { versions: stray ? withoutRepeats([stray.version, ...versions]) : versions, stored };
}

async function whatLiesAt(path: string): Promise<"nothing" | "file" | "obstacle"> {
  try {
    return (await lstat(path)).isFile() ? "file" : "obstacle";
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "nothing";
    if (codeOf(error) === "ENOTDIR") return "obstacle";
    throw error;
  }
}
