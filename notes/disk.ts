import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, StillroomError } from "./errors.js";
import type { Paths } from "./paths.js";

/** With less room than this, SQLite's log or the next few notes will not fit. */
const LEAST_FREE_BYTES = 1024 * 1024;

export function isDiskFull(path: string): boolean {
  if (!existsSync(path)) return isDiskFull(dirname(path));
  const { bavail, bsize, blocks, ffree, files } = statfsSync(path);
  // Some file systems report no totals, and so have no limit that can be read here.
  return (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree === 0);
}

/** One of Stillroom's folders whose disk is full. The archive's is left out, since its mount may hang. */
export function findFullDisk({ state, index, notes, digests }: Paths): string | undefined {
  return [state, index, notes, digests].find(isDiskFull);
}

export function describeFullDisk(folder: string): string {
  return `The disk that holds ${folder} is full, so nothing new can be saved or indexed. Make room on it.`;
}

/** An error that came of a full disk becomes one that names the disk. Any other is returned as it is. */
export function namingFullDisk(error: unknown, paths: Paths): unknown {
  const code = codeOf(error) ?? "";
  const isCertain = /^(?:ENOSPC|EDQUOT|SQLITE_FULL)$/.test(code);
  // SQLite reports most writes that found no room as a failure of input and output, or to open a file.
  if (!isCertain && !/^SQLITE_(?:IOERR|CANTOPEN|READONLY)/.test(code)) return error;
  const { path }: { path?: string } = Object(error);
  const guess = code === "SQLITE_FULL" ? paths.index : paths.state;
  const folder = path ? dirname(path) : (findFullDisk(paths) ?? (isCertain ? guess : undefined));
  return folder ? new StillroomError("unavailable", describeFullDisk(folder), { cause: error }) : error;
}

export function cameOfFullDisk(error: unknown, paths: Paths): boolean {
  return namingFullDisk(error, paths) !== error;
}
