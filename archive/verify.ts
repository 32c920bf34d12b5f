import { stat } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { concurrently } from "./concurrently.js";
import { type Damage, type Inspection, inspect } from "./inspect.js";
import { findUnreadable } from "./live.js";
import { type Archive, withArchive } from "./open.js";
import { verifySettings } from "./settings.js";
import { listShelves } from "./share.js";

export interface Verification {
  manifests: number;
  files: number;
  damage: Damage[];
  /** Files on the shelves that no manifest lists. They are no damage, and nothing vouches for them. */
  unlisted: string[];
  /** Notes and folders on this machine that the archive job cannot read, each with the reason. Absent if none. */
  leftOut?: string[];
}

const SPOT_CHECK_COPIES = 200;

/** Reads every manifest and every archived byte. It changes nothing in the archive. */
export function verifyArchive(settings: Settings): Promise<Verification> {
  return withArchive(settings, {}, (archive) => inspect(archive, (inspection) => verify(archive, inspection)));
}

/**
 * Looks at the sizes of the next few copies, so that a run finds out by itself when part of the archive was deleted.
 * Damage stands until `verify` or `repair` finds none.
 */
export async function spotCheck({ root, inventory }: Archive): Promise<void> {
  const copies = inventory.copiesAfter(inventory.get("spotChecked") ?? "", SPOT_CHECK_COPIES);
  const isDamaged = await concurrently(copies, async ({ at, size }) => {
    const stats = await unlessMissing(stat(join(root, at)));
    return stats?.size !== size;
  });
  const problems = isDamaged.filter(Boolean).length;
  if (problems > 0) inventory.set("verified", { time: new Date().toISOString(), problems });
  inventory.set("spotChecked", copies[SPOT_CHECK_COPIES - 1]?.sha ?? "");
}

export async function verify({ settings, root, inventory }: Archive, inspection: Inspection): Promise<Verification> {
  const { contents } = inspection;
  const damage = [...inspection.damage, ...(await verifySettings(settings.paths))];
  let files = 0;
  for (const copies of contents.copies()) {
    files += copies.length;
    const faults = await concurrently(copies, async (copy) => {
      const result = await inspection.read(copy);
      return Buffer.isBuffer(result) ? [] : [result];
    });
    damage.push(...faults.flat());
  }
  const unlisted = (await listShelves(root)).filter((at) => contents.copiesWith("at", at).length === 0);
  inventory.set("verified", { time: new Date().toISOString(), problems: damage.length });
  const leftOut = findUnreadable(settings);
  return {
    manifests: contents.manifestNames().length,
    files,
    damage,
    unlisted,
    ...(leftOut.length > 0 && { leftOut }),
  };
}
