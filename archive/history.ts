// What the archive and the spool know of each file, from local state alone.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { unlessMissing } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import { withInventory } from "./inventory.js";
import { scanExpired } from "./live.js";
import type { Version } from "./manifest.js";
import { isJournal, livePath, unexpiredName } from "./names.js";
import { listSpool, spoolPath } from "./spool.js";
import { byFile, readUnarchived, versionsAmong, withoutRepeats } from "./unarchived.js";

/** A note that has left its tier, as it last was. */
export interface Departed {
  /** The name that it had in its tier. */
  file: string;
  sha: string;
  /** Its copy under `.expired/`, if that is still there. */
  expiredPath?: string;
}

/** Each file's versions, oldest first, those in the spool included. */
export async function versionsOf(settings: Settings, files: readonly string[]): Promise<Version[][]> {
  return withInventory(settings.paths, { keep: false }, (inventory) => {
    const versions = byFile(versionsAmong(readUnarchived(settings, inventory)));
    const isKept = ({ sha }: Version): boolean => !sha || existsSync(spoolPath(settings.paths, sha));
    return files.map((file) =>
      withoutRepeats([...inventory.versionsOf(file), ...(versions.get(file) ?? []).filter(isKept)]),
    );
  });
}

/** Every note that expired or was deleted, also since the last run. One that was only renamed is not among them. */
export async function listDeparted(settings: Settings): Promise<Departed[]> {
  const spooled = new Set(await listSpool(settings.paths));
  const versions = await withInventory(settings.paths, { keep: false }, (inventory) => {
    const written = versionsAmong(readUnarchived(settings, inventory));
    const inSpool = written.flatMap(({ file, sha }) => (sha && spooled.has(sha) ? { file, sha } : []));
    return [...inventory.contents(), ...inSpool].filter(({ file }) => !isJournal(file));
  });
  const lastShas = new Map(versions.map(({ file, sha }) => [file, sha]));
  const expired = await concurrently([...scanExpired(settings)], async ([file, path]) => {
    const bytes = lastShas.has(file) ? undefined : await unlessMissing(readFile(path));
    const sha = lastShas.get(file) ?? (bytes && sha256(bytes));
    return sha ? [{ file: unexpiredName(file), sha, expiredPath: path }] : [];
  });
  const isPresent = (file: string): boolean => existsSync(livePath(settings, unexpiredName(file)) ?? "");
  const absent = new Map([...lastShas].filter(([file]) => !isPresent(file)));
  const inUse = new Set(versions.filter(({ file }) => !absent.has(file)).map(({ sha }) => sha));
  const deleted = [...absent].flatMap(([file, sha]) => (inUse.has(sha) ? [] : { file: unexpiredName(file), sha }));
  return [...new Map([...deleted, ...expired.flat()].map((note) => [`${note.sha} ${note.file}`, note])).values()];
}
