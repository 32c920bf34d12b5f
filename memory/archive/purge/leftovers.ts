// A purge's last step. It searches folders, not a list of known files, so it also finds what a later feature keeps there.
import { closeSync, type Dirent, fstatSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldThread } from "node:timers/promises";
import { isJournal, livePath, nameOfPlace, unexpiredName } from "../../../archive/names.js";
import { filesOf } from "../../../notes/collections.js";
import { codeOf, messageOf } from "../../../notes/errors.js";
import { pathWithin } from "../../../notes/paths.js";
import type { Settings } from "../../../notes/settings/load.js";
import { decodeText } from "../../../notes/text.js";
import { walk } from "../../../notes/walk.js";
import type { Phrases } from "./phrases.js";

/** A file that still holds some of the text, or that could not be searched. */
export interface Leftover {
  path: string;
  /** `record`: the journal, a manifest or the inventory, where the text can only be a file's name. */
  kind: "note" | "version" | "record" | "index" | "other" | "unreadable";
  /** For a version in the archive, the note's path, which a purge takes. */
  note?: string;
  /** The first words that were found, so that a common phrase can be told from a secret. */
  words?: string;
  /** Why it could not be searched. */
  reason?: string;
}

const CHUNK_BYTES = 1024 * 1024;
/** Each chunk starts this far back, so that no phrase is cut in two. */
const OVERLAP_BYTES = 2048;

export async function findLeftovers(settings: Settings, phrases: Phrases): Promise<Leftover[]> {
  const { paths, collections } = settings;
  if (phrases.isEmpty) return [];
  const left: Leftover[] = [];
  const unreadable = (path: string, error: unknown): void => {
    if (codeOf(error) !== "ENOENT") left.push({ path, kind: "unreadable", reason: messageOf(error) });
  };
  const own = [...new Set([paths.notes, paths.digests, paths.state, paths.archive, paths.index])];
  const outermost = own.filter((folder) => !own.some((other) => pathWithin(other, folder)));
  function* everyFile(): Generator<string> {
    for (const folder of outermost) yield* filesBelow(folder, unreadable);
    for (const collection of collections) {
      for (const { kind, path } of walk(collection, collections)) {
        if (kind === "note" && !own.some((folder) => pathWithin(folder, path))) yield path;
      }
    }
  }
  for (const path of everyFile()) {
    try {
      const words = await searchFile(path, phrases);
      if (words) left.push({ path, kind: kindOf(settings, path), note: noteOf(settings, path), words });
    } catch (error) {
      unreadable(path, error);
    }
  }
  // The indexes hold whatever a note that stays or the journal does, and would again if they were deleted.
  const isInSources = left.some(({ kind }) => kind === "note" || kind === "version" || kind === "record");
  return left.filter(({ kind }) => kind !== "index" || !isInSources);
}

function* filesBelow(folder: string, onError: (path: string, error: unknown) => void): Generator<string> {
  let entries: Dirent[] = [];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    onError(folder, error);
  }
  for (const entry of entries) {
    if (entry.isDirectory()) yield* filesBelow(join(folder, entry.name), onError);
    else if (entry.isFile()) yield join(folder, entry.name);
  }
}

async function searchFile(path: string, phrases: Phrases): Promise<string | undefined> {
  const isDatabase = /\.sqlite(?:-shm)?$/.test(path);
  const descriptor = isDatabase ? openForGood(path) : openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let position = 0; position < size; position += CHUNK_BYTES - OVERLAP_BYTES) {
      const read = readSync(descriptor, buffer, { position });
      const words = phrases.firstIn(decodeText(buffer.subarray(0, read)));
      if (words) return words;
      await yieldThread();
    }
    return undefined;
  } finally {
    if (!isDatabase) closeSync(descriptor);
  }
}

const databases = new Map<string, number>();

/** Closing any descriptor of a file drops all of this process's SQLite locks on it, so these stay open. */
function openForGood(path: string): number {
  const { dev, ino } = statSync(path);
  const descriptor = databases.get(`${dev} ${ino}`) ?? openSync(path, "r");
  databases.set(`${dev} ${ino}`, descriptor);
  return descriptor;
}

function noteOf(settings: Settings, path: string): string | undefined {
  const name = nameOfPlace(pathWithin(settings.paths.archive, path) ?? "");
  return name && !isJournal(name) ? livePath(settings, unexpiredName(name)) : undefined;
}

function kindOf({ paths, collections }: Settings, path: string): Leftover["kind"] {
  const isIn = (folder: string): boolean => pathWithin(folder, path) !== undefined;
  const inArchive = pathWithin(paths.archive, path);
  if (isIn(paths.journal) || path.startsWith(join(paths.state, "inventory.sqlite"))) return "record";
  if (inArchive && /^manifests\/|\/_journal\//.test(inArchive)) return "record";
  if (inArchive || isIn(paths.spool)) return "version";
  if (isIn(paths.index)) return "index";
  // A purge cannot be given a file that no collection holds, such as one in `.trash/`.
  const isExpired = /\/\.expired\/.*\.md$/i.test(path);
  return isExpired || filesOf(collections, path).length > 0 ? "note" : "other";
}
