// In the archive a file is named for its tier's folder, whatever the collections are called on this machine:
// `memory/…`, `session-digests/…`, `journal/…`, or `other/<collection>/…` for a version that only the spool kept.
import { join } from "node:path";
import { collectionOf, fileOf, pathOf } from "../notes/collections.js";
import { type Paths, pathWithin } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";

/** The folders that the archive mirrors, by name. Digests come first, as they may lie inside the notes. */
export function mirroredFolders(paths: Paths): Map<string, string> {
  return new Map([
    ["session-digests", paths.digests],
    ["memory", paths.notes],
    ["journal", paths.journal],
  ]);
}

export function archiveName({ paths, collections }: Settings, path: string): string {
  for (const [name, folder] of mirroredFolders(paths)) {
    const inner = pathWithin(folder, path);
    if (inner) return `${name}/${inner}`;
  }
  return `other/${fileOf(collections, path) ?? path.replace(/^\/+/, "")}`;
}

/** The archive's name for the `file` of a journal entry. */
export function archiveNameOfFile(settings: Settings, file: string): string {
  return archiveName(settings, pathOf(settings.collections, file) ?? join("/", file));
}

/** Where a file of the archive belongs on this machine. Undefined if its collection is not here. */
export function livePath({ paths, collections }: Settings, name: string): string | undefined {
  const folder = mirroredFolders(paths).get(collectionOf(name));
  return folder ? join(folder, innerOf(name)) : pathOf(collections, innerOf(name));
}

export function isJournal(name: string): boolean {
  return collectionOf(name) === "journal";
}

/** The name that an expired note had in its tier. Any other name is its own. */
export function unexpiredName(name: string): string {
  return name.replace(/^([^/]+)\/\.expired\/\d{4}-\d\d-\d\d\/(?:_\d+\/)?/, "$1/");
}

const RESERVED = /^_+(?:session-digests|journal|other)\//;

/** The path below `current/` and `changes/DAY/`. Notes lie at the top, as in Forge, and the rest below `_NAME/`. */
export function shelfPath(name: string): string {
  if (collectionOf(name) !== "memory") return `_${name}`;
  return innerOf(name).replace(RESERVED, "_$&");
}

/** The name of the file whose copy lies at this path below the archive's folder. Undefined if that is on no shelf. */
export function nameOfPlace(at: string): string | undefined {
  const path = /^(?:current|changes\/\d{4}-\d\d-\d\d(?:\/_\d+)?)\/(.+)$/s.exec(at)?.[1];
  if (!path) return undefined;
  if (!RESERVED.test(path)) return `memory/${path}`;
  return path.startsWith("__") ? `memory/${path.slice(1)}` : path.slice(1);
}

function innerOf(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}
