// Reads the archive from its own manifests, trusting nothing local. Verify, repair and restore all start here.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { sha256 } from "../notes/text.js";
import { Inventory } from "./inventory.js";
import { type Copy, type Manifest, manifestNumber, parseManifest } from "./manifest.js";
import type { Archive } from "./open.js";
import { incomingPath, listManifests, MARKER, readMarker, renderMarker } from "./share.js";

export interface Damage {
  /** Below the archive's folder. */
  path: string;
  fault: "missing" | "altered" | "truncated";
}

export interface Inspection {
  /** What the manifests say. A damaged one is read from this machine's copy, where it has one. */
  contents: Inventory;
  /** To the manifests and the marker. */
  damage: Damage[];
  /** The marker as it should read. */
  head: string | null;
  /** The copy's bytes if they are intact, and otherwise what is wrong. */
  read(copy: Copy): Promise<Buffer | Damage>;
}

export async function inspect<T>(archive: Archive, action: (inspection: Inspection) => Promise<T>): Promise<T> {
  const { root } = archive;
  if (!archive.exists) {
    const advice = "`stillroom run archive` starts one, or adopts Forge's.";
    throw new StillroomError("archive_missing", `No archive at ${root} yet. ${advice}`);
  }
  const contents = new Inventory();
  try {
    const { damage, names, last } = await readChain(archive, contents);
    const marker = await readMarker(root);
    // A run that was cut short after its manifest has left the marker one behind, and copies on their way.
    const isUnfinished = names.length > 0 && marker === renderMarker(names.at(-2) ?? null);
    const head = names.at(isUnfinished ? -2 : -1) ?? null;
    if (marker !== renderMarker(head)) damage.push(describe(MARKER, marker, renderMarker(head).length));
    const origins = new Map((isUnfinished ? last?.stored : [])?.map(({ at, displacedTo }) => [displacedTo, at]));

    async function read(copy: Copy): Promise<Buffer | Damage> {
      const places = isUnfinished ? [origins.get(copy.at) ?? incomingPath(copy), copy.at] : [copy.at];
      let bytes: Buffer | undefined;
      for (const place of places) {
        bytes = await unlessMissing(readFile(join(root, place)));
        if (bytes && sha256(bytes) === copy.sha) return bytes;
      }
      return describe(copy.at, bytes, copy.size);
    }
    return await action({ contents, damage, head, read });
  } finally {
    contents.close();
  }
}

async function readChain(
  { root, inventory }: Archive,
  contents: Inventory,
): Promise<{ damage: Damage[]; names: string[]; last?: Manifest }> {
  const expected = new Set([...(await listManifests(root)), ...inventory.manifestNames()]);
  const [marked, sum = ""] = /\d{8}-([0-9a-f]{64})\.json/.exec((await readMarker(root)) ?? "") ?? [];
  const newest = [...expected].sort().at(-1) ?? null;
  // A higher number with the newest manifest's own sum is an altered marker, and no sign of a lost manifest.
  if (marked && manifestNumber(marked) > manifestNumber(newest) && !newest?.includes(sum)) expected.add(marked);
  const names = [...expected].sort();
  const damage: Damage[] = [];
  let last: Manifest | undefined;
  for (const [index, name] of names.entries()) {
    const bytes = await unlessMissing(readFile(join(root, "manifests", name)));
    last = bytes && parseManifest(name, bytes);
    if (!last) {
      const kept = inventory.manifestBytes(name);
      const isCutShort = bytes && !bytes.toString().endsWith("}\n");
      damage.push(describe(`manifests/${name}`, bytes, kept?.length ?? (isCutShort ? Number.MAX_VALUE : 0)));
      last = kept && parseManifest(name, kept);
    }
    if (last) contents.add(name, Buffer.alloc(0), last);
    if (!last || last.previous === (names[index - 1] ?? null)) continue;
    // Either the one before is gone, or two manifests claim one place in the chain.
    const isGone = last.previous && !expected.has(last.previous);
    damage.push({ path: `manifests/${isGone ? last.previous : name}`, fault: isGone ? "missing" : "altered" });
  }
  return { damage, names, last };
}

function describe(path: string, found: Buffer | string | undefined, size: number): Damage {
  return { path, fault: found === undefined ? "missing" : found.length < size ? "truncated" : "altered" };
}
