import type { Settings } from "../notes/settings/load.js";
import { withInventory } from "./inventory.js";
import { listSpool } from "./spool.js";

export interface ArchiveHealth {
  path: string;
  /** When a run last added to it. Absent before the first. */
  updated?: string;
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
