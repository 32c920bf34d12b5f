import { readdirSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { type Collection, collectionOf } from "../notes/collections.js";
import { pathWithin } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { walk } from "../notes/walk.js";
import { archiveName, livePath, mirroredFolders } from "./names.js";

/** The files that the archive mirrors, as they are on this machine now. */
export interface Live {
  files: Map<string, { stamp: string; modifiedMs: number }>;
  /** Paths that could not be looked at, each with the reason. */
  unreadable: Map<string, string>;
  /** Device and inode of each mirrored folder that holds files. */
  folders: Record<string, string>;
}

/** Reads no file's bytes. Expired notes and the journal are included. */
export function scanLive(settings: Settings): Live {
  const live: Live = { files: new Map(), unreadable: new Map(), folders: {} };
  const folders = mirroredFolders(settings.paths);
  for (const [name, folder] of folders) {
    const sizeBefore = live.files.size;
    // Unless one mirrored folder lies in another, each file's name follows from the folder that is being walked.
    const isApart = [...folders].every(
      ([other, path]) => other === name || (pathWithin(folder, path) ?? pathWithin(path, folder)) === undefined,
    );
    const start = join(folder, sep).length;
    for (const collection of collectionsIn(settings, name, folder)) {
      for (const found of walk(collection, settings.collections)) {
        if (found.kind === "unreadable") live.unreadable.set(found.path, found.reason);
        if (found.kind !== "note") continue;
        const { path, stats } = found;
        const file = isApart && sep === "/" ? `${name}/${path.slice(start)}` : archiveName(settings, path);
        live.files.set(file, { stamp: stampOf(stats), modifiedMs: stats.mtimeMs });
      }
    }
    if (live.files.size > sizeBefore) live.folders[name] = identityOf(folder) ?? "";
  }
  return live;
}

/** What `scanLive` could not look at, as `path: reason`. */
export function findUnreadable(settings: Settings): string[] {
  const lines = new Set<string>();
  for (const collection of mirroredCollections(settings)) {
    for (const found of walk(collection, settings.collections)) {
      if (found.kind === "unreadable") lines.add(`${found.path}: ${found.reason}`);
    }
  }
  return [...lines];
}

function mirroredCollections(settings: Settings): Collection[] {
  return [...mirroredFolders(settings.paths)].flatMap(([name, folder]) => collectionsIn(settings, name, folder));
}

/** The path of each note under an `.expired` folder, by its name in the archive. */
export function scanExpired(settings: Settings): Map<string, string> {
  const expired = mirroredCollections(settings).filter(({ path }) => path.endsWith(".expired"));
  const notes = expired.flatMap((collection) => [...walk(collection, [])]).filter(({ kind }) => kind === "note");
  return new Map(notes.map(({ path }) => [archiveName(settings, path), path]));
}

/** Every markdown file counts, also one that the index ignores, and so does whatever else a collection here matches. */
function collectionsIn({ collections }: Settings, name: string, folder: string): Collection[] {
  const others = collections.filter(({ path }) => path === folder).map(({ pattern }) => pattern);
  const patterns = name === "journal" ? ["*.jsonl"] : [...new Set(["**/*.md", ...others])];
  return [folder, join(folder, ".expired")].flatMap((path) =>
    patterns.map((pattern) => ({ name, path, pattern, ignore: [], includeByDefault: true, context: {} })),
  );
}

/** Empty for a file changed so lately that a further edit could fall in the same tick of the disk's clock. */
function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) < tickMs ? "" : `${size},${ino},${mtimeMs},${ctimeMs}`;
}

function identityOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats && `${stats.dev} ${stats.ino}`;
}

/** Those of the absent files that are known to be gone. A folder that vanished whole is added to `live.unreadable`. */
export function findRemoved(
  settings: Settings,
  live: Live,
  absent: readonly string[],
  foldersBefore: Live["folders"],
): string[] {
  for (const [name, folder] of mirroredFolders(settings.paths)) {
    if (live.folders[name] || live.unreadable.has(folder)) continue;
    if (!absent.some((file) => collectionOf(file) === name)) continue;
    const identity = identityOf(folder);
    if (identity && (identity === foldersBefore[name] || readdirSync(folder).length > 0)) continue;
    live.unreadable.set(folder, "it is gone or unmounted; mount it, or run `stillroom archive restore --in-place`");
  }
  const unreadable = [...live.unreadable.keys()];
  return absent.filter((file) => {
    const path = livePath(settings, file) ?? "";
    return !unreadable.some((folder) => pathWithin(folder, path) !== undefined);
  });
}
