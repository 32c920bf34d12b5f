// The last step of each change. Every call here is synchronous, so nothing else runs between a check and its rename.
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  linkSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../notes/errors.js";

/** Gives `staged` the name `path`, unless that name is taken. */
export function commitNew(staged: string, path: string): boolean {
  try {
    linkSync(staged, path);
  } catch (error) {
    if (codeOf(error) === "EEXIST" || existsSync(path)) return false;
    // FAT and some shares have no hard links.
    renameSync(staged, path);
  }
  rmSync(staged, { force: true });
  return true;
}

/** Runs `displace`, which replaces, moves or removes `path`, only if the file still holds `expected`. */
export function commitOver(path: string, expected: Buffer, displace: () => void): boolean {
  let descriptor: number;
  try {
    descriptor = openSync(path, "r");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false;
    throw error;
  }
  try {
    if (!readAll(descriptor).equals(expected) || !isSameFile(descriptor, path)) return false;
    displace();
    // The displaced file is still open, so an edit that slipped in after the check can be seen, and put back.
    const displaced = readAll(descriptor);
    if (displaced.equals(expected)) return true;
    writeFileSync(path, displaced, { mode: fstatSync(descriptor).mode, flush: true });
    return false;
  } finally {
    closeSync(descriptor);
  }
}

function readAll(descriptor: number): Buffer {
  const bytes = Buffer.alloc(fstatSync(descriptor).size);
  return bytes.subarray(0, readSync(descriptor, bytes, { position: 0 }));
}

function isSameFile(descriptor: number, path: string): boolean {
  return fstatSync(descriptor).ino === statSync(path, { throwIfNoEntry: false })?.ino;
}

/** Renames a file. Between two file systems it copies the file by way of `staged`, and removes it once the copy is on disk. */
export function moveFile(from: string, to: string, staged: string): void {
  try {
    renameSync(from, to);
    return;
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
  }
  const { mode, atime, mtime } = statSync(from);
  writeFileSync(staged, readFileSync(from), { mode, flush: true });
  utimesSync(staged, atime, mtime);
  renameSync(staged, to);
  // Windows cannot open a folder, and orders its own renames.
  if (process.platform !== "win32") {
    const folder = openSync(dirname(to), "r");
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }
  rmSync(from);
}
