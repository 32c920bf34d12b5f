// The live files that are one and the same note.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { facet } from "../../../indexers/filter.js";
import type { Indexes } from "../../../indexers/indexes.js";
import type { FileRecord } from "../../../indexers/metadata/record.js";
import { EVERY_NOTE } from "../../memory.js";

/** What Syncthing, Dropbox, Nextcloud and Obsidian Sync add to the name of the copy that lost a conflict. */
const CONFLICT_SUFFIX = /^(?:\.sync-conflict-[\w-]+|_conflict-[\d-]+| ?\([^()]*conflict[^()]*\))\.md$/i;

const stemOf = (path: string): string => path.replace(/\.md$/i, "");

export function isConflictCopy(path: string, original: string): boolean {
  const stem = stemOf(original);
  return path.startsWith(stem) && CONFLICT_SUFFIX.test(path.slice(stem.length));
}

export function notesWithBytes({ metadata }: Indexes, sha: string): FileRecord[] {
  return metadata.list({ ...EVERY_NOTE, where: facet("docid", sha.slice(0, 6)) }).filter((note) => note.sha === sha);
}

/** The note, the files with its `id`, the copies that syncing made beside it, and every link to one of those. */
export function filesOfNote(indexes: Indexes, note: FileRecord): FileRecord[] {
  const withId = note.id ? indexes.metadata.namesakes(note.id).filter(({ id }) => id === note.id) : [];
  const found = new Map([note, ...withId].map((one) => [one.path, one]));
  // A map's iterator also visits what is added meanwhile.
  for (const one of found.values()) {
    const links = notesWithBytes(indexes, one.sha).filter(({ inode }) => inode === one.inode);
    for (const other of [...links, ...copiesBeside(indexes, one)]) found.set(other.path, other);
  }
  return [...found.values()];
}

function copiesBeside({ metadata }: Indexes, note: FileRecord): FileRecord[] {
  const folder = dirname(note.path);
  const paths = (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));
  const alike = paths.flatMap((path) => (path.startsWith(stemOf(note.path)) && metadata.byPath(path)) || []);
  // iCloud and OneDrive add only a number or a machine's name, which other notes' names have too.
  return alike.filter(({ path, sha }) => isConflictCopy(path, note.path) || sha === note.sha);
}
