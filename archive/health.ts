import { existsSync, opendirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../notes/settings/load.js";
import { withInventory } from "./inventory.js";
import { readPatiently } from "./patient-read.js";
import { MARKER, renderMarker } from "./share.js";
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
  /** The last `archive verify` or `repair`, or a later run that met damage, and how much damage there was. */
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

/** `emptied`: its marker is there, and its manifests or copies are not. `absent`: settings name a folder that is not there. */
type FolderState = "sound" | "missing" | "emptied" | "absent" | "silent";

/** Whether the archive that this machine knows is still there. Before the first run there is none to miss. */
export async function lookAtArchive(
  settings: Settings,
  patienceSeconds: number,
): Promise<{ folder: FolderState } & Pick<ArchiveHealth, "verified">> {
  const { paths, archive } = settings;
  const { root, head, hasCurrent, verified } = await withInventory(paths, { keep: false }, (inventory) => ({
    root: inventory.get("root"),
    head: inventory.manifestNames().at(-1),
    hasCurrent: inventory.hasCurrent(),
    verified: inventory.get("verified"),
  }));
  const isKnown = root === paths.archive;
  if (!isKnown && !(root && archive.path)) return { folder: "sound" };
  const places = [MARKER, "./", "manifests/", "current/"].map((place) => join(paths.archive, place));
  const patient = {
    ...settings,
    archive: { ...archive, timeoutSeconds: Math.min(archive.timeoutSeconds, patienceSeconds) },
  };
  try {
    const [marker, top, manifests, current] = archive.path
      ? await readPatiently(patient, places)
      : places.map(readHere);
    if (!isKnown) return { folder: top ? "sound" : "absent" };
    if (!marker) return { folder: "missing", verified };
    // Until the marker names the last manifest, a run is still moving its copies into place.
    const isSettled = head !== undefined && marker.toString() === renderMarker(head);
    const isEmptied = isSettled && (!manifests?.length || (hasCurrent && !current?.length));
    return { folder: isEmptied ? "emptied" : "sound", verified };
  } catch {
    return { folder: "silent", verified: isKnown ? verified : undefined };
  }
}

/** What `readPatiently` gives, for the local disk, which needs no child process. */
function readHere(path: string): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  if (!path.endsWith("/")) return readFileSync(path);
  const folder = opendirSync(path);
  const entry = folder.readSync();
  folder.closeSync();
  return Buffer.from(entry?.name ?? "");
}
