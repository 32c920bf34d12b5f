// The archive's folder. It may be a network share, so nothing here locks it, links in it or keeps a database on it.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { sha256 } from "../notes/text.js";
import { makeFolder, syncFolder, TEMPORARY_NAME, writeDurably } from "../notes/write.js";
import { concurrently } from "./concurrently.js";
import { FORMAT, refuseIfNewer } from "./format.js";
import { type Copy, MANIFEST_NAME, type Manifest } from "./manifest.js";

export const MARKER = "archive.json";
/** Starts the name of the file in `incoming/` by which a machine says that it is writing. */
export const TURN_PREFIX = "machine-";

export const renderMarker = (head: string | null): string => `${JSON.stringify({ format: FORMAT, head })}\n`;

/** Undefined when there is none. Refuses one from a newer Stillroom. */
export async function readMarker(root: string): Promise<string | undefined> {
  const marker = await unlessMissing(readFile(join(root, MARKER), "utf8"));
  if (marker) refuseIfNewer(join(root, MARKER), marker);
  return marker;
}

export async function writeMarker(root: string, head: string | null): Promise<void> {
  await writeDurably(join(root, MARKER), renderMarker(head));
}

/** Oldest first. */
export async function listManifests(root: string): Promise<string[]> {
  const names = (await unlessMissing(readdir(join(root, "manifests")))) ?? [];
  return names.filter((name) => MANIFEST_NAME.test(name)).sort();
}

/** Every file below `current/` and `changes/`. */
export async function listShelves(root: string, folders = ["changes", "current"]): Promise<string[]> {
  const found: string[][] = [];
  for (const folder of folders) {
    const entries = (await unlessMissing(readdir(join(root, folder), { withFileTypes: true }))) ?? [];
    const inner = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${folder}/${name}`);
    const files = entries.filter((entry) => entry.isFile()).map(({ name }) => `${folder}/${name}`);
    found.push(files, await listShelves(root, inner));
  }
  return found.flat().sort();
}

/** Making a folder would fill the mount point if the share had gone away since the run began. */
export function refuseIfGone(root: string): void {
  if (existsSync(join(root, MARKER))) return;
  throw new StillroomError("archive_missing", `The archive at ${root} went away. Mount it, then try again.`);
}

/** Where a copy waits until its manifest is written. */
export function incomingPath({ at, sha }: Copy): string {
  return `incoming/${sha256(`${at}\n${sha}`)}`;
}

export async function stage(root: string, copy: Copy, bytes: Uint8Array): Promise<void> {
  await writeFile(join(root, incomingPath(copy)), bytes, { mode: 0o600, flush: true });
}

/** Removes the staged copies and temporary files of a run that was killed. Call it only in this machine's turn. */
export async function sweep(root: string): Promise<void> {
  for (const folder of ["incoming", "manifests", "."]) {
    const names = await unlessMissing(readdir(join(root, folder)));
    if (!names) await mkdir(join(root, folder), { mode: 0o700 });
    const isStale = (name: string): boolean =>
      folder === "incoming" ? !name.startsWith(TURN_PREFIX) : TEMPORARY_NAME.test(name);
    const stale = (names ?? []).filter(isStale);
    await concurrently(stale, (name) => rm(join(root, folder, name), { force: true }));
  }
}

/** Makes the shelves match a manifest that has been written. Safe to repeat from any point. */
export async function shelve(root: string, manifest: Manifest): Promise<void> {
  const waiting = new Set((await unlessMissing(readdir(join(root, "incoming")))) ?? []);
  const arrivals = manifest.stored.filter((copy) => waiting.has(incomingPath(copy).slice("incoming/".length)));
  const purged = new Set(manifest.purged.flatMap((purge) => purge.erased));
  // A cleaned copy takes the place of the one that it replaces.
  const refilled = new Set(manifest.stored.map(({ at }) => at));
  const erased = [...purged].filter((at) => !refilled.has(at));
  const foldersOf = (paths: string[]): string[] => [...new Set(paths.map((path) => join(root, dirname(path))))];
  const folders = foldersOf(arrivals.flatMap(({ at, displacedTo }) => [at, displacedTo ?? at]));
  for (const folder of folders) {
    refuseIfGone(root);
    await makeFolder(folder);
  }
  await concurrently(arrivals, async (copy) => {
    const target = join(root, copy.at);
    if (copy.displacedTo) await unlessMissing(rename(target, join(root, copy.displacedTo)));
    else if (!purged.has(copy.at)) await setAside(root, copy.at);
    await rename(join(root, incomingPath(copy)), target);
  });
  await concurrently(erased, (at) => rm(join(root, at), { force: true }));
  await concurrently([...folders, ...foldersOf(erased)], (folder) => unlessMissing(syncFolder(folder)));
}

/** Moves whatever lies at `at` to `set-aside/<its SHA-256>/<at>`, so that not even damaged bytes are overwritten. */
export async function setAside(root: string, at: string): Promise<void> {
  const bytes = await unlessMissing(readFile(join(root, at)));
  if (!bytes) return;
  const target = join(root, "set-aside", sha256(bytes), at);
  await makeFolder(dirname(target));
  await rename(join(root, at), target);
}
