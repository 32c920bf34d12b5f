// Which note supersedes which. A sync tool may leave several files of one note, and none of them may outlive it.
import { parse } from "node:path";
import { ownerKey } from "../../notes/scope.js";
import type { Database } from "../database.js";
import { facet } from "../filter.js";
import type { FileRecord } from "./record.js";

interface Successor {
  row: number;
  day: string;
}

/** What Syncthing, Dropbox and Nextcloud add to the name of the version that lost. */
const CONFLICT_SUFFIX = /(?:\.sync-conflict-[\w-]+| \([^()/]*conflicted copy[^()/]*\))(?=\.\w+$)/i;
/** More files than this with one `id` are not copies: that key means something else to their owner. */
const MAX_TWINS = 20;

/** For a sync tool's conflict copy, the path of the note that it is a copy of. */
export function originalPath(path: string): string | undefined {
  return CONFLICT_SUFFIX.test(path) ? path.replace(CONFLICT_SUFFIX, "") : undefined;
}

/** The notes whose retirement depends on a note with this identity and path: itself, its twins and its copies. */
export function dependants(db: Database, { key, path }: Pick<FileRecord, "key" | "path">): number[] {
  const sql = `SELECT row FROM (SELECT row FROM notes WHERE key = ? LIMIT ${MAX_TWINS})
    UNION SELECT row FROM notes WHERE path = ? UNION SELECT note FROM facets WHERE facet = ?`;
  return db.column(sql, key, path, facet("copy_of", path));
}

/**
 * The first note that supersedes this one, or a twin of it: another file of the same owner with the same `id`. Failing
 * that, a conflict copy gives way to its original, from its own first day.
 */
export function successorOf(db: Database, row: number): Successor | undefined {
  const note = db.get<{ key: string; path: string; day: string }>(
    "SELECT key, path, day FROM notes WHERE row = ?",
    row,
  );
  if (!note) return undefined;
  const ownerOf = (one: number): string => ownerKey(recordOf(db, one).scope);
  const others = db.column<number>(
    `SELECT row FROM notes WHERE key = ? AND row != ? LIMIT ${MAX_TWINS}`,
    note.key,
    row,
  );
  const twins = others.length < MAX_TWINS ? others.filter((other) => ownerOf(other) === ownerOf(row)) : [];
  const newer = db.get<Successor>(
    `SELECT row, day FROM json_each(?) CROSS JOIN edges ON target = value CROSS JOIN notes ON row = source
     WHERE relation = 'supersedes' AND row != ? ORDER BY time, length(notes.path), notes.path LIMIT 1`,
    JSON.stringify([row, ...twins]),
    row,
  );
  // iCloud, OneDrive and Google Drive only add to the name, so their copies are known by that and the `id` together.
  const isCopyOf = (twin: number): boolean => addsToName(note.path, recordOf(db, twin).path);
  const original =
    db.value<number>("SELECT row FROM notes WHERE path = ?", originalPath(note.path)) ?? twins.find(isCopyOf);
  return newer ?? (original === undefined ? undefined : { row: original, day: note.day });
}

/** Every file that repeats the identity of another, or is a conflict copy of it. Links to one file do not count. */
export function duplicates(db: Database): { path: string; original: string }[] {
  const rows = db.column<number>(
    `SELECT row FROM notes WHERE key IN (SELECT key FROM notes GROUP BY key HAVING count(*) BETWEEN 2 AND ${MAX_TWINS})
     UNION SELECT note FROM facets WHERE facet >= 'copy_of:' AND facet < 'copy_of;'`,
  );
  return rows.flatMap((row) => {
    const { path, key, inode } = recordOf(db, row);
    const sql = "SELECT row FROM notes WHERE path = ? OR key = ? ORDER BY length(path), path LIMIT 1";
    const original = recordOf(db, db.value(sql, originalPath(path), key) ?? row);
    return original.inode === inode ? [] : { path, original: original.path };
  });
}

/** " 2", " (1)" or "-DESKTOP-4F2". A file that a person copied and named for another subject is a note of its own. */
const COPY_MARK = /^(?: \d+| \(\d+\)|-[A-Z][A-Z\d-]+)$/;

function addsToName(path: string, original: string): boolean {
  const [copy, first] = [parse(path), parse(original)];
  return (
    copy.dir === first.dir && copy.name.startsWith(first.name) && COPY_MARK.test(copy.name.slice(first.name.length))
  );
}

function recordOf(db: Database, row: number): FileRecord {
  return JSON.parse(db.value("SELECT record FROM records WHERE note = ?", row) ?? "{}");
}
