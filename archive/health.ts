import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../notes/settings/load.js";
import { withInventory } from "./inventory.js";
import { readPatiently } from "./patient-read.js";
import { MARKER } from "./share.js";
import { listSpool } from "./spool.js";

export interface ArchiveHealth {
  path: string;
  /** When a run last added to it. Absent before the first. */
  updated?: string;
  /** Of notes, like `versions`. `bytes` includes the journal. */
  files: number;
  versions: number;
  bytes: number;
  /** Versions that wait in the spool for the next run. */
  spooled: number;
  /** The last `archive verify` or `repair`, and how much damage it left. */
  verified?: { time: string; problems: number };
}

/** From local state alone, so it answers also while the archive's mount is away or hung. */
export async function archiveHealth({ paths }: Settings): Promise<ArchiveHealth> {
  const spooled = (await listSpool(paths)).length;
  return withInventory(paths, { keep: false }, (inventory) => ({
    path: paths.archive,
    updated: inventory.get("updated"),
    ...inventory.totals(),
    spooled,
    verified: inventory.get("verified"),
  }));
}

/** Whether the archive that this machine knows is still there. Before the first run there is none to miss. */
export async function lookAtArchive(
  settings: Settings,
  patienceSeconds: number,
): Promise<{ folder: "sound" | "missing" | "silent" } & Pick<ArchiveHealth, "verified">> {
  const { paths, archive } = settings;
  const { isKnown, verified } = await withInventory(paths, { keep: false }, (inventory) => ({
    isKnown: inventory.get("root") === paths.archive,
    verified: inventory.get("verified"),
  }));
  if (!isKnown) return { folder: "sound" };
  const marker = join(paths.archive, MARKER);
  const timeoutSeconds = Math.min(archive.timeoutSeconds, patienceSeconds);
  try {
    const isThere = archive.path
      ? (await readPatiently({ ...settings, archive: { ...archive, timeoutSeconds } }, [marker]))[0]
      : existsSync(marker);
    return { folder: isThere ? "sound" : "missing", verified };
  } catch {
    return { folder: "silent", verified };
  }
}
