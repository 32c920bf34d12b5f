import { join } from "node:path";
import type { JournalEntry } from "../../notes/events.js";
import { bytesBefore, type JournalPiece, journalFiles, readJournalFile } from "../../notes/journal.js";
import type { Paths } from "../../notes/paths.js";
import { FORGOTTEN } from "../filter.js";
import type { MetadataIndex } from "./metadata-index.js";
import { announce, setProblem } from "./metadata-writer.js";
import { REREAD_EVENTS, standingAfter } from "./standing.js";

/** How far each file has been read, and the bytes that lay just before that place. */
type Cursor = Record<string, { offset: number; tail: string }>;

/** Only the last file grows, or the one before it around midnight. */
const OPEN_FILES = 2;
const DAMAGED = "some of its lines are damaged, so what they forgot or settled may be back in recall";

/**
 * Folds new journal entries into the index. Returns the paths of the notes that must be read again, also those that
 * another process has noticed and not read yet. Unless `everyFile` is set, files that no longer grow are passed over.
 */
export function followJournal(index: MetadataIndex, paths: Paths, { everyFile }: { everyFile: boolean }): string[] {
  const { db } = index;
  const cursor = db.state<Cursor>("journal") ?? {};
  const files = journalFiles(paths);
  const open = files.filter((file) => file in cursor).slice(-OPEN_FILES);
  for (const file of files.filter((name) => everyFile || !(name in cursor) || open.includes(name))) {
    const path = join(paths.journal, file);
    const known = cursor[file];
    // A sync tool or a backup may have replaced the file. It is then read from its start.
    const isReplaced = known !== undefined && bytesBefore(path, known.offset) !== known.tail;
    if (isReplaced) setProblem(index, path, "damaged", "");
    for (const piece of readJournalFile(paths, file, isReplaced ? 0 : known?.offset)) {
      db.write(() => foldPiece(index, path, piece));
    }
  }
  return db.column("SELECT path FROM notes WHERE stamp = 'stale'");
}

function foldPiece(index: MetadataIndex, path: string, { file, offset, entries, damaged }: JournalPiece): void {
  const { db } = index;
  for (const entry of entries) {
    const { id, event, note, run } = entry;
    // Another process may have folded it meanwhile.
    const sql = "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING seq";
    if (db.value(sql, id, file, event, note, run, JSON.stringify(entry))) applyEntry(index, entry);
  }
  if (damaged > 0) setProblem(index, path, "damaged", DAMAGED);
  db.setState("journal", { ...db.state<Cursor>("journal"), [file]: { offset, tail: bytesBefore(path, offset) } });
}

function applyEntry(index: MetadataIndex, entry: JournalEntry): void {
  const { db } = index;
  if (entry.note === undefined) return;
  const standing =
    entry.event === "rename" ? index.standing(entry.from) : standingAfter(index.standing(entry.note), entry);
  if (standing) db.run("INSERT OR REPLACE INTO standings VALUES (?, ?)", entry.note, JSON.stringify(standing));
  if (!REREAD_EVENTS.includes(entry.event)) return;
  for (const row of db.column<number>("UPDATE notes SET stamp = 'stale' WHERE key = ? RETURNING row", entry.note)) {
    // Forgetting holds from this commit on, even if the note's file cannot be read just now.
    if (entry.event === "forget") db.run("INSERT OR IGNORE INTO facets VALUES (?, ?)", FORGOTTEN, row);
    // Without its edition, the next reading is stored even if it equals the last.
    db.run("UPDATE records SET record = json_set(record, '$.edition', '') WHERE note = ?", row);
    announce(index, row);
  }
}
