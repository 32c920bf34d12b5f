import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isHidden } from "../notes/collections.js";
import { isDiskFull, namingFullDisk } from "../notes/disk.js";
import { codeOf, messageOf, StillroomError } from "../notes/errors.js";
import { withLock } from "../notes/lock.js";
import { pathWithin } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { makeFolder, syncFolder, writeDurably } from "../notes/write.js";
import { checkStateFormat, FORMAT, recordStateFormat } from "./format.js";
import { type Inventory, withInventory } from "./inventory.js";
import { type Copy, type Manifest, manifestNumber, parseManifest, renderManifest } from "./manifest.js";
import { whyUnmounted } from "./mount.js";
import { mirroredFolders } from "./names.js";
import { readPatiently } from "./patient-read.js";
import {
  incomingPath,
  listManifests,
  MARKER,
  readMarker,
  refuseIfGone,
  renderMarker,
  shelve,
  sweep,
  writeMarker,
} from "./share.js";
import { anotherMachine, endTurn, takeTurn } from "./turn.js";

export const ARCHIVE_LOCK = "archive-folder";

/** The archive, held by this process alone, and this machine's inventory of it. */
export interface Archive {
  settings: Settings;
  root: string;
  inventory: Inventory;
  /** Whether the folder holds an archive yet. */
  exists: boolean;
  /** Whether `prepare` has told other machines that this one is writing. */
  hasTurn?: boolean;
}

/** Runs `action` once the archive's folder has answered, and is known not to be a bare mount point. */
export async function withArchive<T>(
  settings: Settings,
  { keep = true, startOver = false }: { keep?: boolean; startOver?: boolean },
  action: (archive: Archive) => Promise<T>,
): Promise<T> {
  const { paths } = settings;
  const root = paths.archive;
  checkStateFormat(paths);
  refuseIfMirrored(settings);
  if (settings.archive.path) await readPatiently(settings, [join(root, MARKER)]);
  async function open(inventory: Inventory): Promise<T> {
    const [first] = await listManifests(root);
    const exists = (await readMarker(root)) !== undefined || first !== undefined;
    const isKnown = inventory.get("root") === root;
    if (!exists && !startOver) await refuseIfUnmounted(settings, isKnown);
    const [knownFirst] = isKnown ? inventory.manifestNames() : [];
    const isAnother = knownFirst !== undefined && manifestNumber(first ?? null) === 1 && first !== knownFirst;
    if (isAnother && !startOver) {
      const advice = "Mount the right one, or follow this one with `stillroom archive init`.";
      throw new StillroomError("conflict", `${root} holds another archive than it did before. ${advice}`);
    }
    if (exists && (!isKnown || isAnother)) inventory.reset(root);
    const archive: Archive = { settings, root, inventory, exists };
    try {
      return await action(archive);
    } finally {
      // A turn that cannot be ended lapses, and the error that matters is the action's.
      if (archive.hasTurn) await endTurn(paths).catch(() => {});
    }
  }
  try {
    return await withLock(paths, ARCHIVE_LOCK, () => withInventory(paths, { keep }, open));
  } catch (error) {
    if (!["ENOSPC", "EDQUOT", "ESTALE", "EIO", "EROFS", "ENOTCONN"].includes(codeOf(error) ?? "")) throw error;
    if (isDiskFull(paths.state)) throw namingFullDisk(error, paths);
    const advice = "Nothing was lost. Make room or mount it again, and the next run finishes the work.";
    throw new StillroomError("unavailable", `The archive at ${root} failed: ${messageOf(error)}. ${advice}`, {
      cause: error,
    });
  }
}

function refuseIfMirrored({ paths }: Settings): void {
  for (const folder of mirroredFolders(paths).values()) {
    const inner = pathWithin(folder, paths.archive);
    if (inner === undefined || isHidden(inner)) continue;
    throw new StillroomError("invalid_settings", `archive.path lies inside ${folder}, which it mirrors. Move it.`);
  }
}

async function refuseIfUnmounted({ paths, archive }: Settings, isKnown: boolean): Promise<void> {
  let reason: string | undefined;
  if (isKnown) reason = "it held one before";
  else if (archive.path && !existsSync(paths.archive)) reason = "there is no such folder";
  else if (archive.path && !existsSync(join(paths.archive, "current"))) reason = await whyUnmounted(paths.archive);
  if (!reason) return;
  const advice = "Mount it and try again, or start a new one there with `stillroom archive init`.";
  throw new StillroomError("archive_missing", `No archive at ${paths.archive}: ${reason}. ${advice}`);
}

/** Readies the archive for a new manifest: starts it if it is new, and finishes what an interrupted run left. */
export async function prepare(archive: Archive): Promise<void> {
  const { root, inventory } = archive;
  await recordStateFormat(archive.settings.paths);
  if (!archive.exists) {
    await makeFolder(root);
    await writeMarker(root, null);
    inventory.reset(root);
    archive.exists = true;
  }
  archive.hasTurn = true;
  await takeTurn(archive.settings.paths);
  const { head, isShelved } = await catchUp(archive);
  const bytes = head && !isShelved ? inventory.manifestBytes(head) : undefined;
  const manifest = head && bytes && parseManifest(head, bytes);
  if (manifest) {
    await shelve(root, manifest);
    await writeMarker(root, head);
  }
  await sweep(root);
}

/** Reads into the inventory the manifests that it lacks, which is usually none. */
export async function catchUp({ root, inventory }: Archive): Promise<{ head: string | null; isShelved: boolean }> {
  const names = await listManifests(root);
  const known = inventory.manifestNames();
  const refuse = (what: string): never => {
    throw new StillroomError("archive_damaged", `${join(root, what)}. Run \`stillroom archive repair\`.`);
  };
  for (const [index, name] of known.entries()) if (names[index] !== name) refuse(`manifests/${name} is missing`);
  for (const [index, name] of names.entries()) {
    if (index < known.length) continue;
    const bytes = await readFile(join(root, "manifests", name));
    const manifest = parseManifest(name, bytes) ?? refuse(`manifests/${name} is altered`);
    if (manifest.previous !== (names[index - 1] ?? null)) refuse(`manifests/${manifest.previous} is missing`);
    inventory.add(name, bytes, manifest);
  }
  const head = names.at(-1) ?? null;
  const marker = await readMarker(root);
  const isShelved = marker === renderMarker(head);
  if (!isShelved && marker !== renderMarker(names.at(-2) ?? null)) refuse(`${MARKER} does not name the last manifest`);
  return { head, isShelved };
}

/** Writes the next manifest, which commits the run, and then moves its staged copies into place. */
export async function commit(archive: Archive, now: Date, content: Partial<Manifest>): Promise<void> {
  const { settings, root, inventory } = archive;
  const previous = inventory.manifestNames().at(-1) ?? null;
  const empty = { versions: [], stored: [], purged: [] };
  const manifest: Manifest = { format: FORMAT, time: now.toISOString(), previous, ...empty, ...content };
  const { name, bytes } = renderManifest(manifest);
  await takeTurn(settings.paths);
  await syncFolder(join(root, "incoming"));
  // A copy is either staged, or was adopted where it lies. One that is neither was swept by another machine.
  const isThere = (copy: Copy): boolean =>
    existsSync(join(root, incomingPath(copy))) || (!copy.displacedTo && existsSync(join(root, copy.at)));
  const mayCommit = async (): Promise<boolean> =>
    (await listManifests(root)).length === manifestNumber(previous) && manifest.stored.every(isThere);
  if (!(await writeDurably(join(root, "manifests", name), bytes, { mayCommit }))) throw anotherMachine(root);
  inventory.add(name, bytes, manifest);
  await shelve(root, manifest);
  refuseIfGone(root);
  await writeMarker(root, name);
}

/** Takes the folder as the archive although it looks unmounted or holds another. True if that started a new one. */
export function initArchive(settings: Settings): Promise<boolean> {
  return withArchive(settings, { startOver: true }, async (archive) => {
    const isNew = !archive.exists;
    if (isNew) await prepare(archive);
    return isNew;
  });
}
