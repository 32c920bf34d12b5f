import { readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { type Collection, collectionOf } from "../notes/collections.js";
import { pathWithin } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { walk } from "../notes/walk.js";
import { archiveName, livePath, mirroredFolders } from "./names.js";

/** The files that the archive mirrors, as they are on this machine now. */
export interface Live {
  files: Map<string, { path: string; stamp: string }>;
  /** Paths that could not be looked at, each with the reason. */
  unreadable: Map<string, string>;
  /** Device and inode of each mirrored folder that holds files. */
  folders: Record<string, string>;
}

/** Reads no file's bytes. Expired notes and the journal are included. */
export function scanLive(settings: Settings): Live {
  const live: Live = { files: new Map(), unreadable: new Map(), folders: {} };
  for (const [name, folder] of mirroredFolders(settings.paths)) {
    const sizeBefore = live.files.size;
    for (const collection of collectionsIn(settings, name, folder)) {
      for (const found of walk(collection, settings.collections)) {
        if (found.kind === "unreadable") live.unreadable.set(found.path, found.reason);
        if (found.kind !== "note") continue;
        live.files.set(archiveName(settings, found.path), { path: found.path, stamp: stampOf(found.stats) });
      }
    }
    if (live.files.size > sizeBefore) live.folders[name] = identityOf(folder) ?? "";
  }
  return live;
}

/** The path of each note under an `.expired` folder, by its name in the archive. */
export function scanExpired(settings: Settings): Map<string, string> {
  const collections = [...mirroredFolders(settings.paths)].flatMap(([name, root]) =>
    collectionsIn(settings, name, root),
  );
  const expired = collections.filter(({ path }) => path.endsWith(".expired"));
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
  return Math.abs(Date.now() - ctimeMs) < tickMs ? "" : `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

function identityOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats && `${stats.dev} ${stats.ino}`;
}

/** The files seen before that are known to be gone. A folder that vanished whole is added to `live.unreadable`. */
export function findRemoved(
  settings: Settings,
  live: Live,
  seen: Iterable<string>,
  foldersBefore: Live["folders"],
): string[] {
  const absent = [...seen].filter((file) => !live.files.has(file));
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
