import type { Settings } from "../notes/settings/load.js";
import { concurrently } from "./concurrently.js";
import { type Damage, type Inspection, inspect } from "./inspect.js";
import { type Archive, withArchive } from "./open.js";
import { listShelves } from "./share.js";

export interface Verification {
  manifests: number;
  files: number;
  damage: Damage[];
  /** Files on the shelves that no manifest lists. They are no damage, and nothing vouches for them. */
  unlisted: string[];
}

/** Reads every manifest and every archived byte. It changes nothing in the archive. */
export function verifyArchive(settings: Settings): Promise<Verification> {
  return withArchive(settings, {}, (archive) => inspect(archive, (inspection) => verify(archive, inspection)));
}

export async function verify({ root, inventory }: Archive, inspection: Inspection): Promise<Verification> {
  const copies = inspection.contents.copies();
  const faults = await concurrently(copies, async (copy) => {
    const result = await inspection.read(copy);
    return Buffer.isBuffer(result) ? [] : [result];
  });
  const damage = [...inspection.damage, ...faults.flat()];
  const listed = new Set(copies.map(({ at }) => at));
  const unlisted = (await listShelves(root)).filter((at) => !listed.has(at));
  inventory.set("verified", { time: new Date().toISOString(), problems: damage.length });
  return { manifests: inspection.contents.manifestNames().length, files: copies.length, damage, unlisted };
}
