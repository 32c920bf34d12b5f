import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { JournalEntry, NewEntry } from "./events.js";
import { parseJson } from "./json.js";
import type { Paths } from "./paths.js";
import { scopeSchema } from "./scope.js";
import { sha256 } from "./text.js";
import { appendDurably } from "./write.js";

/** The keys that every entry has. An event that only a later release knows is kept, and means nothing here. */
const entrySchema = z.looseObject({
  id: z.string(),
  time: z.string(),
  event: z.string(),
  actor: z.string(),
  note: z.string().optional(),
  run: z.string().optional(),
  scope: scopeSchema.optional(),
});

const PIECE_BYTES = 1024 * 1024;
/** More than a usual line, so it takes in an entry's unique id. */
const TAIL_BYTES = 1024;

/** Some whole lines of one file, which end at `offset`. */
export interface JournalPiece {
  file: string;
  offset: number;
  entries: JournalEntry[];
  /** How many of the lines are damaged. */
  damaged: number;
}

/** How many bytes of each journal file have been read. */
export type JournalCursor = Record<string, number>;

/** The entries are on disk when this resolves. Any number of processes may append at once. */
export async function appendJournal(
  paths: Paths,
  entries: readonly NewEntry[],
  now: Date = new Date(),
): Promise<NewEntry[]> {
  const stamped = entries.map((entry) => ({ id: randomUUID(), time: now.toISOString(), ...entry }));
  const lines = stamped.map((entry) => JSON.stringify(entry));
  if (lines.length > 0) await appendDurably(join(paths.journal, fileToAppendTo(paths)), lines);
  return stamped;
}

/** The journal's files, in the order that they were written. */
export function journalFiles({ journal }: Paths): string[] {
  return existsSync(journal)
    ? readdirSync(journal)
        .filter((name) => name.endsWith(".jsonl"))
        .sort()
    : [];
}

/**
 * The real day's file, whatever an entry's time says. After a wrong clock has left a file of a later day, the name
 * starts with that day, so that the order of names stays the order of writing.
 */
function fileToAppendTo(paths: Paths): string {
  const today = `${new Date().toISOString().slice(0, 10)}.jsonl`;
  const last = journalFiles(paths).findLast((name) => /^\d{4}-\d\d-\d\d/.test(name)) ?? today;
  return [today, `${last.slice(0, 10)}_${today}`].find((name) => name >= last) ?? last;
}

/** What each file holds past the cursor, oldest first. */
export function* readJournal(
  paths: Paths,
  cursor: JournalCursor = {},
  lastFiles = Number.POSITIVE_INFINITY,
): Generator<JournalPiece> {
  for (const file of journalFiles(paths).slice(-lastFiles)) yield* readJournalFile(paths, file, cursor[file]);
}

export function* readJournalFile(paths: Paths, file: string, from = 0): Generator<JournalPiece> {
  const path = join(paths.journal, file);
  let offset = from;
  for (let piece = readLines(path, offset); piece.length > 0; piece = readLines(path, offset)) {
    offset += piece.length;
    const lines = piece.toString().split("\n");
    const entries = lines.map(parseEntry);
    // A line that a crash tore was never acknowledged, and lacks its end. Any other that is no entry was damaged.
    const damaged = lines.filter((line, place) => !entries[place] && line.trimEnd().endsWith("}")).length;
    yield { file, offset, entries: entries.filter((entry) => entry !== undefined), damaged };
  }
}

/** A hash of the bytes that end at an offset, by which a reader can tell that the file is still the one that it read. */
export function bytesBefore(path: string, offset: number): string {
  return sha256(readBytes(path, Math.max(0, offset - TAIL_BYTES), Math.min(offset, TAIL_BYTES))).slice(0, 16);
}

/** Whole lines from the offset on: about `size` bytes of them, or one longer line. */
function readLines(path: string, offset: number, size = PIECE_BYTES): Buffer {
  const left = statSync(path).size - offset;
  const bytes = readBytes(path, offset, Math.min(left, size));
  const end = bytes.lastIndexOf("\n") + 1;
  return end === 0 && left > size ? readLines(path, offset, size * 2) : bytes.subarray(0, end);
}

function readBytes(path: string, position: number, length: number): Buffer {
  if (length <= 0) return Buffer.alloc(0);
  const bytes = Buffer.alloc(length);
  const descriptor = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, { position }));
  } finally {
    closeSync(descriptor);
  }
}

export function parseEntry(line: string): JournalEntry | undefined {
  return entrySchema.safeParse(parseJson(line)).data as JournalEntry | undefined;
}
