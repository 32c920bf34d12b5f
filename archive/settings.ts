// Settings and tokens lie in `settings/<installation>/<sha256>-<name>`. Each machine has a folder of its own, so that a
// new machine's first run cannot replace those that it is to restore.
import { existsSync } from "node:fs";
import { readFile, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import { installationId } from "../notes/installation.js";
import type { Paths } from "../notes/paths.js";
import { sha256 } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";
import type { Damage } from "./inspect.js";
import { listShelves, refuseIfGone } from "./share.js";

/** Logs that only grow, and whose later lines win. */
const LOGS = ["project-names.jsonl", "pauses.jsonl"];

/** A token is kept only as its hash. */
function keptFiles({ config, state }: Paths): string[] {
  return [config, ...["tokens.json", "projects.jsonl", ...LOGS].map((name) => join(state, name))];
}

/** Only the latest of each is kept: an earlier list of tokens would bring back one that was revoked. */
export async function keepSettings(paths: Paths): Promise<void> {
  const folder = `settings/${await installationId(paths)}`;
  const wanted = new Map<string, Buffer>();
  for (const path of keptFiles(paths)) {
    const bytes = await unlessMissing(readFile(path));
    if (bytes) wanted.set(`${folder}/${sha256(bytes)}-${basename(path)}`, bytes);
  }
  for (const [at, bytes] of wanted) {
    if ((await unlessMissing(readFile(join(paths.archive, at))))?.equals(bytes)) continue;
    refuseIfGone(paths.archive);
    await writeDurably(join(paths.archive, at), bytes);
  }
  // A file that this machine has lost keeps its copy.
  const isLost = (at: string): boolean =>
    keptFiles(paths).some((path) => nameOf(at) === basename(path) && !existsSync(path));
  for (const at of await listShelves(paths.archive, [folder])) {
    if (!wanted.has(at) && !isLost(at)) await rm(join(paths.archive, at));
  }
}

/**
 * Puts back each file that this machine lacks, and beside its own any that differs. A log is joined with its own.
 * Returns the paths written.
 */
export async function restoreSettings(paths: Paths): Promise<string[]> {
  const copies = (await readCopies(paths)).filter(({ isIntact }) => isIntact);
  const written: string[] = [];
  for (const path of keptFiles(paths)) {
    const archived = copies.flatMap(({ at, bytes }) => (nameOf(at) === basename(path) ? [bytes] : []));
    const target = await (LOGS.includes(basename(path)) ? restoreLog : restoreFile)(path, archived);
    if (target) written.push(target);
  }
  return written;
}

async function restoreFile(path: string, archived: readonly Buffer[]): Promise<string | undefined> {
  const own = await unlessMissing(readFile(path));
  const copy = archived.find((bytes) => !own?.equals(bytes));
  const target = own ? `${path}.archived` : path;
  const mayCommit = (): boolean => own !== undefined || !existsSync(path);
  return copy && (await writeDurably(target, copy, { mayCommit })) ? target : undefined;
}

/** The lines that only this machine has go last, so that what was done here since still holds. */
async function restoreLog(path: string, archived: readonly Buffer[]): Promise<string | undefined> {
  const readOwn = async (): Promise<string> => (await unlessMissing(readFile(path, "utf8"))) ?? "";
  const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);
  const own = await readOwn();
  let lines = linesOf(own);
  for (const older of archived.map(String).map(linesOf)) {
    if (older.every((line) => lines.includes(line))) continue;
    lines = [...older, ...lines.filter((line) => !older.includes(line))];
  }
  if (lines.join() === linesOf(own).join()) return undefined;
  const isWritten = await writeDurably(path, `${lines.join("\n")}\n`, {
    mayCommit: async () => (await readOwn()) === own,
  });
  return isWritten ? path : restoreLog(path, archived);
}

export async function verifySettings(paths: Paths): Promise<Damage[]> {
  return (await readCopies(paths)).flatMap(({ at, isIntact }) => (isIntact ? [] : { path: at, fault: "altered" }));
}

/** This machine's file, if it is what the copy at this place should hold. */
export async function liveSettingsFor(paths: Paths, at: string): Promise<Buffer | undefined> {
  const path = keptFiles(paths).find((one) => basename(one) === nameOf(at));
  const bytes = path ? await unlessMissing(readFile(path)) : undefined;
  return bytes && basename(at).startsWith(sha256(bytes)) ? bytes : undefined;
}

function nameOf(at: string): string | undefined {
  return /^settings\/[^/]+\/[0-9a-f]{64}-(.+)/.exec(at)?.[1];
}

/** Of every machine, newest first. */
async function readCopies({ archive }: Paths): Promise<{ at: string; bytes: Buffer; isIntact: boolean }[]> {
  const copies = [];
  for (const at of (await listShelves(archive, ["settings"])).filter(nameOf)) {
    const [bytes, { mtimeMs }] = await Promise.all([readFile(join(archive, at)), stat(join(archive, at))]);
    copies.push({ at, bytes, mtimeMs, isIntact: basename(at).startsWith(sha256(bytes)) });
  }
  return copies.sort((a, b) => b.mtimeMs - a.mtimeMs);
}
