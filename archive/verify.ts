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

/** Reads every manifest and every archived byte. It changes nothing in the archive. */
export function verifyArchive(settings: Settings): Promise<Verification> {
  return withArchive(settings, {}, (archive) => inspect(archive, (inspection) => verify(archive, inspection)));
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
