import { randomBytes } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { setImmediate as yieldThread } from "node:timers/promises";
import { type Collection, filesOf } from "../../notes/collections.js";
import { codeOf, messageOf, StillroomError } from "../../notes/errors.js";
import type { NewEntry } from "../../notes/events.js";
import { appendJournal } from "../../notes/journal.js";
import { refuseIfTooLarge } from "../../notes/note.js";
import { pathWithin } from "../../notes/paths.js";
import { projectRenames } from "../../notes/project-names.js";
import type { Settings } from "../../notes/settings/load.js";
import { sha256 } from "../../notes/text.js";
import { followJournal } from "./follow-journal.js";
import type { MetadataIndex } from "./metadata-index.js";
import { putNote, removeNote, resolveCommonNames, setProblem } from "./metadata-writer.js";
import { readingOf } from "./reading.js";
import type { FileRecord, Reading } from "./record.js";
import { NO_STANDING } from "./standing.js";
import { atOrBelow, type Survey, stampOf, survey } from "./survey.js";

export interface ScanOptions {
  /** Only these files or folders. Default: every collection. */
  paths?: readonly string[];
  /** Read every note and the whole journal again, and start a new epoch. */
  rebuild?: boolean;
  /** Called after each transaction. */
  onBatch?(done: number, total: number): void;
}

export interface ScanTally {
  added: number;
  changed: number;
  removed: number;
}

interface StampedReading {
  reading: Reading;
  stamp: string;
}

/** Small enough that another writer never waits long for its turn. */
const BATCH_NOTES = 400;
const BATCH_BYTES = 1024 * 1024;

/** Brings the index in line with the files and the journal. Safe to run from several processes at once. */
export async function scan(index: MetadataIndex, settings: Settings, options: ScanOptions = {}): Promise<ScanTally> {
  const { db } = index;
  const { collections } = settings;
  const isWhole = options.paths === undefined;
  if (isWhole && (options.rebuild || db.state("layout") !== layoutOf(settings))) restart(index, settings, options);
  const reread = followJournal(index, settings.paths, { everyFile: isWhole });

  const found: Survey = { stale: new Map(), gone: new Set(), problems: [] };
  const starts = [...new Set(options.paths ? [...options.paths, ...reread] : collections.map(({ path }) => path))];
  const around = (start: string): Collection[] =>
    collections.filter(({ path }) => (isWhole ? path === start : pathWithin(path, start) !== undefined));
  for (const start of starts)
    for (const collection of around(start)) await survey(index, collections, collection, start, found);

  const tally: ScanTally = { added: 0, changed: 0, removed: 0 };
  const renames = renameWatcher(index, found.gone);
  let done = 0;
  for (const batch of batches(found.stale)) {
    const readAll = (files: [string, Stats][]): StampedReading[] =>
      files.flatMap(([path, stats]) => read(index, settings, path, stats, found));
    // Read outside the write transaction, so that other writers need not wait for it.
    const [{ seq }, readings] = db.read(() => [index.head(), readAll(batch)] as const);
    db.write(() => {
      for (const { reading, stamp } of withoutOvertaken(index, seq, readings, readAll)) {
        const known = db.value<string>(
          "SELECT record FROM notes JOIN records ON note = row WHERE path = ?",
          reading.record.path,
        );
        if (known && isSame(JSON.parse(known), reading.record)) {
          db.run("UPDATE notes SET stamp = ? WHERE path = ?", stamp, reading.record.path);
          continue;
        }
        tally[known ? "changed" : "added"] += 1;
        if (!known) renames.notice(reading.record);
        putNote(index, reading, stamp);
      }
    });
    done += batch.length;
    if (isWhole || found.stale.size > batch.length) db.setState("unread", found.stale.size - done);
    options.onBatch?.(done, found.stale.size);
    if (done < found.stale.size) await yieldThread();
  }

  if (found.gone.size > 0) db.write(() => found.gone.forEach((path) => void removeNote(index, path)));
  resolveCommonNames(index);
  tally.removed = found.gone.size;
  recordProblems(index, starts, found);
  if (isWhole) db.setState("scanned", true);
  if (renames.entries.length > 0) {
    await appendJournal(settings.paths, renames.entries);
    await scan(index, settings, { paths: [] });
  }
  return tally;
}

/** Everything besides a note's bytes that its record depends on. */
function layoutOf({ collections, paths }: Settings): string {
  const folders = collections.map(({ name, path, pattern, ignore }) => [name, path, pattern, ignore]);
  const zone = [0, 6].map((month) => new Date(2000, month).getTimezoneOffset());
  return sha256(JSON.stringify([folders, paths.notes, paths.digests, zone, ...projectRenames(paths)]));
}

/** Marks every note to be read again. They go on answering meanwhile, and the next scan finishes an interrupted one. */
function restart(index: MetadataIndex, settings: Settings, { rebuild }: ScanOptions): void {
  const { db } = index;
  const away = index.problems().filter(({ kind }) => rebuild && kind === "unreadable");
  db.write(() => {
    for (const path of db.column<string>("SELECT path FROM notes")) {
      const isAway = away.some((folder) => pathWithin(folder.path, path) !== undefined);
      if (isAway || filesOf(settings.collections, path).length === 0) removeNote(index, path);
    }
    db.run("UPDATE notes SET stamp = ''");
    db.run("DELETE FROM problems WHERE kind IN ('unreadable', 'skipped')");
    db.setState("layout", layoutOf(settings));
    if (!rebuild) return;
    db.sqlite.exec(
      "DELETE FROM events; DELETE FROM standings; UPDATE records SET record = json_set(record, '$.edition', '')",
    );
    db.run("DELETE FROM problems WHERE kind = 'damaged'");
    db.setState("journal", undefined);
    db.setState("epoch", randomBytes(6).toString("hex"));
    followJournal(index, settings.paths, { everyFile: true });
  });
  db.removeSiblings();
}

/** Newest first, so that recent notes are found soonest. */
function* batches(stale: Survey["stale"]): Generator<[string, Stats][]> {
  let batch: [string, Stats][] = [];
  let bytes = 0;
  for (const entry of [...stale].sort(([, a], [, b]) => b.mtimeMs - a.mtimeMs)) {
    batch.push(entry);
    bytes += entry[1].size;
    if (batch.length < BATCH_NOTES && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** A note that cannot be read is reported, and costs the others nothing. */
function read(index: MetadataIndex, settings: Settings, path: string, stats: Stats, found: Survey): StampedReading[] {
  try {
    refuseIfTooLarge(stats.size);
    const stamp = stampOf(stats);
    return [
      { stamp, reading: readingOf(settings, { path, stats, bytes: readFileSync(path) }, (key) => index.standing(key)) },
    ];
  } catch (error) {
    if (codeOf(error)?.startsWith("SQLITE_")) throw error;
    const isRefused = error instanceof StillroomError;
    if ((isRefused || codeOf(error) === "ENOENT") && index.byPath(path)) found.gone.add(path);
    if (codeOf(error) !== "ENOENT")
      found.problems.push({ path, kind: isRefused ? "skipped" : "unreadable", message: messageOf(error) });
    return [];
  }
}

/**
 * Another process may have corrected or forgotten a note since it was read here, and the older reading would undo that.
 * So a note that has entered the change feed past `seq` is read again.
 */
function withoutOvertaken(
  index: MetadataIndex,
  seq: number,
  readings: readonly StampedReading[],
  readAgain: (files: [string, Stats][]) => StampedReading[],
): StampedReading[] {
  const changed = new Set(index.db.column("SELECT path FROM feed CROSS JOIN notes ON row = note WHERE seq > ?", seq));
  return readings.flatMap((one) => {
    const { path } = one.reading.record;
    if (!changed.has(path)) return [one];
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? readAgain([[path, stats]]) : [];
  });
}

function isSame(known: FileRecord, read: FileRecord): boolean {
  return JSON.stringify({ ...known, indexedAt: "" }) === JSON.stringify({ ...read, indexedAt: "" });
}

/** A note with no `id` is known by its path, so its feedback follows a rename only if the journal is told. */
function renameWatcher(
  index: MetadataIndex,
  gone: Set<string>,
): { entries: NewEntry[]; notice(added: FileRecord): void } {
  const departed = [...gone].flatMap((path) => index.byPath(path) ?? []);
  const bySha = new Map(
    departed.filter((note) => !note.id && note.standing !== NO_STANDING).map((note) => [note.sha, note]),
  );
  const entries: NewEntry[] = [];
  return {
    entries,
    notice({ sha, key }) {
      const from = bySha.get(sha)?.key;
      if (from) entries.push({ event: "rename", actor: "index", note: key, from });
    },
  };
}

function recordProblems(index: MetadataIndex, starts: readonly string[], { problems }: Survey): void {
  const current = new Set(problems.map(({ path, kind, message }) => `${path} ${kind} ${message}`));
  for (const start of starts) {
    const [within, ...bounds] = atOrBelow(start);
    const sql = `SELECT * FROM problems WHERE kind IN ('unreadable', 'skipped') AND ${within}`;
    for (const { path, kind, message } of index.db.all<Survey["problems"][number]>(sql, ...bounds)) {
      if (!current.has(`${path} ${kind} ${message}`)) setProblem(index, path, kind, "");
    }
  }
  for (const { path, kind, message } of problems) setProblem(index, path, kind, message);
}
