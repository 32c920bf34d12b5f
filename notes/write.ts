import { randomBytes } from "node:crypto";
import { type FileHandle, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** What a write that was killed leaves behind. Such a file is never a note, and may be deleted. */
export const TEMPORARY_NAME = /^\.stillroom-[0-9a-f]{16}\.tmp$/;

export interface WriteOptions {
  /** Private to the owner unless given. */
  mode?: number;
  /** Asked when the bytes are on disk, just before they take the file's name. False abandons the write. */
  mayCommit?: () => boolean | Promise<boolean>;
}

/** Replaces a file so that a crash at any instant leaves the old content or the new. False if it was abandoned. */
export async function writeDurably(
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  options: WriteOptions = {},
): Promise<boolean> {
  const folder = dirname(path);
  const temporary = join(folder, `.stillroom-${randomBytes(8).toString("hex")}.tmp`);
  await makeFolder(folder);
  try {
    await synced(open(temporary, "wx", options.mode ?? 0o600), (file) => writeFile(file, content));
    if (options.mayCommit && !(await options.mayCommit())) {
      await rm(temporary);
      return false;
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncFolder(folder);
  return true;
}

/** Appends whole lines in one write, on a fresh line even if the last writer was killed halfway through its own. */
export async function appendDurably(path: string, lines: readonly string[]): Promise<void> {
  await makeFolder(dirname(path));
  let isNew = false;
  await synced(open(path, "a+", 0o600), async (file) => {
    const { size } = await file.stat();
    isNew = size === 0;
    const last = isNew ? "\n" : (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString();
    const bytes = Buffer.from(`${last === "\n" ? "" : "\n"}${lines.join("\n")}\n`);
    const { bytesWritten } = await file.write(bytes);
    if (bytesWritten < bytes.length)
      throw Object.assign(new Error(`There was no room for all of ${path}.`), { code: "ENOSPC", path });
  });
  if (isNew) await syncFolder(dirname(path));
}

export async function removeDurably(path: string): Promise<void> {
  await rm(path, { force: true });
  await syncFolder(dirname(path));
}

/** Makes a private folder and its parents, and syncs each new entry. */
export async function makeFolder(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true, mode: 0o700 });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

export async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder, and orders its own renames.
  if (process.platform !== "win32") await synced(open(path, "r"));
}

async function synced(opening: Promise<FileHandle>, write?: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await opening;
  try {
    await write?.(file);
    await file.sync();
  } finally {
    await file.close();
  }
}
