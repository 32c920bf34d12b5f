import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { JournalEntry, NewEntry } from "./events.js";
import { parseJson } from "./json.js";
import type { Paths } from "./paths.js";
import { scopeSchema } from "./scope.js";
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
  // Filed by the real day, whatever `now` says, so that files are in the order written and a past one never grows.
  const file = join(paths.journal, `${new Date().toISOString().slice(0, 10)}.jsonl`);
  if (lines.length > 0) await appendDurably(file, lines);
  return stamped;
}

/** What each file holds past the cursor, in pieces, oldest first. A line torn by a crash was never acknowledged, and is skipped. */
export function* readJournal(
  paths: Paths,
  cursor: JournalCursor = {},
  lastFiles = Number.POSITIVE_INFINITY,
): Generator<{ file: string; offset: number; entries: JournalEntry[] }> {
  const files = existsSync(paths.journal) ? readdirSync(paths.journal).filter((name) => name.endsWith(".jsonl")) : [];
  for (const file of files.sort().slice(-lastFiles)) {
    let offset = cursor[file] ?? 0;
    for (let piece = readLines(join(paths.journal, file), offset); piece.length > 0; ) {
      offset += piece.length;
      yield { file, offset, entries: piece.toString().split("\n").flatMap(parseEntry) };
      piece = readLines(join(paths.journal, file), offset);
    }
  }
}

/** Whole lines from the offset on: about `size` bytes of them, or one longer line. */
function readLines(path: string, offset: number, size = PIECE_BYTES): Buffer {
  const left = statSync(path).size - offset;
  const bytes = Buffer.alloc(Math.max(0, Math.min(left, size)));
  if (bytes.length === 0) return bytes;
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, bytes, { position: offset });
  } finally {
    closeSync(descriptor);
  }
  const end = bytes.lastIndexOf("\n") + 1;
  return end === 0 && left > size ? readLines(path, offset, size * 2) : bytes.subarray(0, end);
}

function parseEntry(line: string): JournalEntry[] {
  const { data } = entrySchema.safeParse(parseJson(line));
  return data ? [data as JournalEntry] : [];
}
