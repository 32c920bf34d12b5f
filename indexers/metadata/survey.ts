import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { setImmediate as yieldThread } from "node:timers/promises";
import { type Collection, holds } from "../../notes/collections.js";
import { pathWithin } from "../../notes/paths.js";
import { walk } from "../../notes/walk.js";
import type { MetadataIndex, Problem } from "./metadata-index.js";

/** How a folder differs from the index. */
export interface Survey {
  /** New notes, and notes that may have changed. */
  stale: Map<string, Stats>;
  gone: Set<string>;
  problems: Problem[];
}

/** A file saved twice within one tick of its clock has one stamp, so a very fresh file gets none and is read again. */
const SETTLED_MS = 1000;
/** A note that is saved during a long walk is indexed between two of its stretches. */
const NOTES_PER_STRETCH = 2000;

export function stampOf(stats: Stats): string {
  return Math.abs(Date.now() - stats.ctimeMs) < SETTLED_MS ? "" : `${stats.size} ${stats.ctimeMs} ${stats.ino}`;
}

/** SQL for a path that is the given one or below it, and the values that it takes. */
export function atOrBelow(path: string): [string, string, string, string] {
  const after = String.fromCharCode(sep.charCodeAt(0) + 1);
  return ["(path = ? OR (path > ? AND path < ?))", path, path + sep, path + after];
}

/** Compares one collection, or a part of it, with the index. It opens no note. */
export async function survey(
  index: MetadataIndex,
  collections: readonly Collection[],
  collection: Collection,
  start: string,
  into: Survey,
): Promise<void> {
  const [within, ...bounds] = atOrBelow(start);
  // One value crosses from SQLite far more cheaply than a row for each note.
  const sql = `SELECT json_group_array(json_array(path, stamp)) FROM notes WHERE ${within}`;
  const unseen = new Map<string, string>(JSON.parse(index.db.value<string>(sql, ...bounds) ?? "[]"));
  const unreadable: string[] = [];
  let notesSeen = 0;
  for (const found of walk(collection, collections, start)) {
    if (found.kind === "note") {
      notesSeen += 1;
      const stamp = unseen.get(found.path);
      if (!stamp || stamp !== stampOf(found.stats)) into.stale.set(found.path, found.stats);
      unseen.delete(found.path);
      if (notesSeen % NOTES_PER_STRETCH === 0) await yieldThread();
    } else {
      into.problems.push({ path: found.path, kind: found.kind, message: found.reason });
      if (found.kind === "unreadable") unreadable.push(found.path);
    }
  }

  const rootKey = `root ${collection.path}`;
  if (notesSeen > 0) index.db.setState(rootKey, identityOf(collection.path));
  const isAway = notesSeen === 0 && index.db.state(rootKey) !== identityOf(collection.path) && isBare(collection.path);
  const away = new Set<string>();
  for (const path of unseen.keys()) {
    if (!holds(collection, pathWithin(collection.path, path) ?? "")) continue;
    if (unreadable.some((folder) => pathWithin(folder, path) !== undefined)) continue;
    const mountPoint = isAway ? collection.path : emptyMountPoint(path, index.byPath(path)?.inode);
    if (mountPoint) away.add(mountPoint);
    else into.gone.add(path);
  }
  const message = "it is missing or looks unmounted, so its notes stay indexed; `stillroom index --rebuild` drops them";
  for (const path of away) into.problems.push({ path, kind: "unreadable", message });
}

/** A folder that was emptied keeps its identity. One that was unmounted or moved away does not. */
function identityOf(folder: string): string {
  try {
    const { dev, ino } = statSync(folder);
    return `${dev}:${ino}`;
  } catch {
    return "missing";
  }
}

function isBare(folder: string): boolean {
  try {
    return readdirSync(folder).length === 0;
  } catch {
    return true;
  }
}

/** The empty folder above a vanished note, if it is on another device than the note was. */
function emptyMountPoint(path: string, inode = ""): string | undefined {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return identityOf(folder).split(":")[0] !== inode.split(":")[0] && isBare(folder) ? folder : undefined;
}
