import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import type { Paths } from "../notes/paths.js";
import { sha256 } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";

export const SHA = /^[0-9a-f]{64}$/;

export function spoolPath(paths: Paths, sha: string): string {
  return join(paths.spool, sha);
}

/** Keeps the bytes that a change is about to replace. They are on disk when this resolves. */
export async function spoolOld(paths: Paths, bytes: Uint8Array): Promise<void> {
  await writeDurably(spoolPath(paths, sha256(bytes)), bytes);
}

/** Keeps bytes that a note now holds. The note is their synced copy, so this one costs no fsync. */
export async function spoolNew(paths: Paths, bytes: Uint8Array): Promise<void> {
  const sha = sha256(bytes);
  const path = spoolPath(paths, sha);
  if (!existsSync(path) || !(await readSpooled(paths, sha))) await writeFile(path, bytes, { mode: 0o600 });
}

/** A copy torn by a crash counts as absent. */
export async function readSpooled(paths: Paths, sha: string): Promise<Buffer | undefined> {
  const bytes = SHA.test(sha) ? await unlessMissing(readFile(spoolPath(paths, sha))) : undefined;
  return bytes && sha256(bytes) === sha ? bytes : undefined;
}

export async function listSpool(paths: Paths): Promise<string[]> {
  return ((await unlessMissing(readdir(paths.spool))) ?? []).filter((name) => SHA.test(name));
}
