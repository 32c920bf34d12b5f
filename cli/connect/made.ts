import { existsSync } from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";

/** The file and the folders above it that do not exist yet, and that writing it would make. */
export function missingPaths(path: string): string[] {
  return existsSync(path) ? [] : [path, ...missingPaths(dirname(path))];
}

/** Removes a file, and then each of these folders above it that this leaves empty. */
export async function removeMade(path: string, folders: readonly string[]): Promise<void> {
  await rm(path, { force: true });
  for (let folder = dirname(path); folders.includes(folder); folder = dirname(folder))
    await rmdir(folder).catch(() => {});
}
