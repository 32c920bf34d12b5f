import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { withInventory } from "../archive/inventory.js";
import { whileEditing } from "../archive/pending.js";
import { readVersions } from "../archive/versions.js";
import type { Indexes } from "../indexers/indexes.js";
import { journalLinesOf, scanState } from "../indexers/metadata/queries.js";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { journalFiles, parseEntry, readJournal } from "../notes/journal.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";
import { withWriteLock } from "./lock.js";

export interface Mended {
  path: string;
  /** How many were damaged or missing. */
  entries: number;
}

/** Enough of a line's end to know it by, when the damage is in its id. */
const TAIL_CHARS = 40;

/**
 * Puts back, each in its place, the entries that the journal's files have lost or that were damaged there. They come
 * from the archive's versions of each file, and from the index for what is not archived yet. Rebuild the index after it.
 */
export async function mendJournal(indexes: Indexes): Promise<Mended[]> {
  const { settings, metadata } = indexes;
  const mended: Mended[] = [];
  const present = journalFiles(settings.paths);
  for (const file of new Set([...present, ...(await formerFiles(indexes))])) {
    const path = join(settings.paths.journal, file);
    // The index is asked before the file is read, or an entry written in between would seem to be lost.
    const indexed = journalLinesOf(metadata, file);
    const bytes = await bytesOf(path);
    const known = [...(await archivedLines(settings, file, bytes)), ...indexed];
    const earlier = present.includes(file) ? known : notInJournal(settings, known);
    if (merged(earlier, bytes).recovered === 0) continue;
    const entries = await withWriteLock(settings.paths, () =>
      whileEditing(settings.paths, () => rewrite(path, earlier)),
    );
    mended.push({ path, entries });
  }
  return mended;
}

/**
 * Call it before a scan. A new index would take a damaged or shortened journal at its word, and serve what was
 * forgotten, so the journal is first compared with the archive's versions of it.
 */
export async function mendBeforeFirstScan(indexes: Indexes): Promise<void> {
  if (scanState(indexes.metadata).hasFinishedOnce) return;
  if ((await mendJournal(indexes)).length > 0) await indexes.refresh(undefined, { rebuild: true });
}

/** The journal files that the archive or the index has seen, some of which may be gone. */
async function formerFiles({ settings, metadata }: Indexes): Promise<string[]> {
  const archived = await withInventory(settings.paths, { keep: false }, (inventory) =>
    inventory.contents().flatMap(({ file }) => /^journal\/([^/]+\.jsonl)$/.exec(file)?.[1] ?? []),
  );
  return [...archived, ...Object.keys(metadata.db.state<object>("journal") ?? {})];
}

/** A file that is gone may only have been renamed, or have been a sync tool's copy. Then nothing was lost. */
function notInJournal({ paths }: Settings, lines: readonly string[]): string[] {
  const lost = new Set(lines.map((line) => parseEntry(line)?.id));
  for (const { entries } of readJournal(paths)) for (const { id } of entries) lost.delete(id);
  return lines.filter((line) => lost.has(parseEntry(line)?.id));
}

async function bytesOf(path: string): Promise<Buffer> {
  return (await unlessMissing(readFile(path))) ?? Buffer.alloc(0);
}

/** A file only grows, so each archived version is a prefix of it. The share is asked only for those that are not. */
async function archivedLines(settings: Settings, file: string, bytes: Buffer): Promise<string[]> {
  const shas = await withInventory(settings.paths, { keep: false }, (inventory) =>
    inventory.versionsOf(`journal/${file}`).flatMap(({ sha }) => {
      const [copy] = sha ? inventory.copiesWith("sha", sha) : [];
      return copy && sha256(bytes.subarray(0, copy.size)) !== sha ? copy.sha : [];
    }),
  );
  const versions = await readVersions(settings, shas).catch((error: unknown) => {
    // With the archive away, the damage stays reported.
    if (error instanceof StillroomError) return new Map<string, Buffer>();
    throw error;
  });
  return shas.flatMap((sha) => versions.get(sha)?.toString().split("\n") ?? []);
}

async function rewrite(path: string, earlier: readonly string[]): Promise<number> {
  // Uses are journalled without a lock, so the file may still grow meanwhile.
  for (;;) {
    const bytes = await bytesOf(path);
    const { lines, recovered } = merged(earlier, bytes);
    const mayCommit = async (): Promise<boolean> => ((await unlessMissing(stat(path)))?.size ?? 0) === bytes.length;
    if (await writeDurably(path, `${lines.join("\n")}\n`, { mayCommit })) return recovered;
  }
}

/** The file's lines, with the first spelling that each entry ever had. A lost entry follows the one that it followed. */
function merged(earlier: readonly string[], bytes: Buffer): { lines: string[]; recovered: number } {
  const present = bytes.toString().split("\n").filter(Boolean);
  const presentById = new Map(present.map((line) => [parseEntry(line)?.id, line]));
  const firstSpellings = new Map<string, string>();
  const following = new Map<string | undefined, string[]>();
  const recovered: { id: string; line: string }[] = [];
  let previous: string | undefined;
  for (const line of earlier) {
    const id = parseEntry(line)?.id;
    if (id === undefined) continue;
    const now = presentById.get(id);
    if (now) previous = id;
    if (firstSpellings.has(id)) continue;
    firstSpellings.set(id, line);
    if (now && isSameEntry(now, line)) continue;
    recovered.push({ id, line });
    if (!now && !following.get(previous)?.push(line)) following.set(previous, [line]);
  }
  const isRemnant = (text: string): boolean =>
    recovered.some(({ id, line }) => text.includes(id) || text.endsWith(line.slice(-TAIL_CHARS)));
  const lines = present.flatMap((line) => {
    const id = parseEntry(line)?.id;
    if (id === undefined) return isRemnant(line) ? [] : [line];
    return [firstSpellings.get(id) ?? line, ...(following.get(id) ?? [])];
  });
  return { lines: [...(following.get(undefined) ?? []), ...lines], recovered: recovered.length };
}

/** The index keeps an entry's keys in an order of its own. */
function isSameEntry(one: string, other: string): boolean {
  return one === other || JSON.stringify(parseEntry(one)) === JSON.stringify(parseEntry(other));
}
