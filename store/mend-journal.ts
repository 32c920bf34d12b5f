import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { withInventory } from "../archive/inventory.js";
import { whileEditing } from "../archive/pending.js";
import { readVersions } from "../archive/versions.js";
import type { Indexes } from "../indexers/indexes.js";
import { journalLinesOf } from "../indexers/metadata/queries.js";
import { StillroomError } from "../notes/errors.js";
import { journalFiles, parseEntry } from "../notes/journal.js";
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
export async function mendJournal({ settings, metadata }: Indexes): Promise<Mended[]> {
  const mended: Mended[] = [];
  for (const file of journalFiles(settings.paths)) {
    const path = join(settings.paths.journal, file);
    // The index is asked before the file is read, or an entry written in between would seem to be lost.
    const indexed = journalLinesOf(metadata, file);
    const bytes = await readFile(path);
    const earlier = [...(await archivedLines(settings, file, bytes)), ...indexed];
    if (merged(earlier, bytes).recovered === 0) continue;
    const entries = await withWriteLock(settings.paths, () =>
      whileEditing(settings.paths, () => rewrite(path, earlier)),
    );
    mended.push({ path, entries });
  }
  return mended;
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
    const bytes = await readFile(path);
    const { lines, recovered } = merged(earlier, bytes);
    const mayCommit = async (): Promise<boolean> => (await stat(path)).size === bytes.length;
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
