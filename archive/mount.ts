import { readFile, realpath, stat } from "node:fs/promises";
import { unlessMissing } from "../notes/errors.js";
import { pathWithin } from "../notes/paths.js";

const MOUNT_FOLDERS = ["/mnt", "/media", "/run/media", "/net", "/Volumes"];

/** Why a folder that holds no archive yet looks like a bare mount point, if it does. */
export async function whyUnmounted(folder: string): Promise<string | undefined> {
  const path = await realpath(folder);
  const read = (table: string): Promise<string | undefined> => unlessMissing(readFile(table, "utf8"));
  const [fstab, mounts] = await Promise.all([read("/etc/fstab"), read("/proc/self/mounts")]);
  const absent = fstab && mounts && absentMount(path, fstab, mounts);
  if (absent) return `/etc/fstab lists ${absent}, which is not mounted`;
  const base = MOUNT_FOLDERS.find((candidate) => pathWithin(candidate, path) !== undefined);
  const isOnSystemDisk = base && (await stat(path)).dev === (await stat("/")).dev;
  return isOnSystemDisk ? `it is under ${base}, yet on the system's own disk` : undefined;
}

/** A mount point at or above `path` that the first table lists and the second does not. */
export function absentMount(path: string, fstab: string, mounts: string): string | undefined {
  const mounted = new Set(mountPoints(mounts));
  return mountPoints(fstab).find((point) => pathWithin(point, path) !== undefined && !mounted.has(point));
}

function mountPoints(table: string): string[] {
  const points = [...table.matchAll(/^[ \t]*[^#\s]\S*[ \t]+(\/\S+?)\/?\s/gm)];
  return points.map(([, point = ""]) => point.replaceAll("\\040", " "));
}
