import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import { scanExpired } from "./live.js";
import { isJournal } from "./names.js";
import type { Archive } from "./open.js";
import { listSpool, readSpooled } from "./spool.js";
import { byFile, readUnarchived, versionsAmong } from "./unarchived.js";

/** Every version of every note that is kept: in the archive, in the spool or under `.expired/`. */
export interface Past {
  /** By name in the archive: the SHA-256 of each version, oldest first, and null for a time when the file was gone. */
  histories: Map<string, (string | null)[]>;
  /** The files under `.expired/` on this machine. */
  expired: { file: string; path: string; sha: string }[];
  /** When each version in the file's history was first seen, in milliseconds. One under `.expired/` may have no time. */
  timesOf(file: string): number[];
  /** Undefined if no intact copy is left. */
  read(sha: string): Promise<Buffer | undefined>;
}

export async function readPast({ settings, root, inventory }: Archive): Promise<Past> {
  const { paths } = settings;
  const histories: Past["histories"] = new Map();
  const add = ({ file, sha }: { file: string; sha: string | null }): void => {
    const history = histories.get(file) ?? [];
    if (!isJournal(file) && history.at(-1) !== sha) histories.set(file, [...history, sha]);
  };
  for (const version of inventory.versions()) add(version);
  const written = versionsAmong(readUnarchived(settings, inventory));
  written.forEach(add);
  const named = new Set(written.map(({ sha }) => sha));
  for (const sha of await listSpool(paths)) {
    if (!named.has(sha) && inventory.copiesWith("sha", sha).length === 0) add({ file: `other/unnamed/${sha}.md`, sha });
  }
  const found = await concurrently([...scanExpired(settings)], async ([file, path]) => {
    const bytes = await unlessMissing(readFile(path));
    return bytes ? [{ file, path, sha: sha256(bytes) }] : [];
  });
  const expired = found.flat();
  expired.forEach(add);

  const expiredPaths = new Map(expired.map(({ sha, path }) => [sha, path]));
  async function read(sha: string): Promise<Buffer | undefined> {
    const shelved = inventory.copiesWith("sha", sha).map(({ at }) => join(root, at));
    for (const path of [expiredPaths.get(sha) ?? [], shelved].flat()) {
      const bytes = await unlessMissing(readFile(path));
      if (bytes && sha256(bytes) === sha) return bytes;
    }
    return readSpooled(paths, sha);
  }
  const writtenTo = byFile(written);
  const knownTimes = new Map<string, number[]>();
  function timesOf(file: string): number[] {
    const times =
      knownTimes.get(file) ??
      [...inventory.versionsOf(file), ...(writtenTo.get(file) ?? [])].flatMap(({ sha, time }, place, all) =>
        sha === all[place - 1]?.sha ? [] : Date.parse(time),
      );
    knownTimes.set(file, times);
    return times;
  }
  return { histories, expired, timesOf, read };
}
