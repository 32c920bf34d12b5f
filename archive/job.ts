import { readFile, rm } from "node:fs/promises";
import { messageOf, unlessMissing } from "../notes/errors.js";
import type { Run, Tally } from "../notes/run.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { planAdoption } from "./adopt.js";
import { concurrently } from "./concurrently.js";
import { keepVersions } from "./keep.js";
import { findRemoved, type Live, scanLive } from "./live.js";
import type { Additions, Version } from "./manifest.js";
import { type Archive, catchUp, commit, prepare, withArchive } from "./open.js";
import { whileEditing } from "./pending.js";
import { listSpool, readSpooled, spoolPath } from "./spool.js";
import { readUnarchived, type Unarchived } from "./unarchived.js";

/**
 * Brings the archive up to date with every tier and the journal, and drains the spool into it. It is the owner's job:
 * a run with a scope does nothing. With nothing to do it writes no manifest, and reads only folders.
 */
export async function archive(settings: Settings, run: Run): Promise<Tally> {
  const counts = { added: 0, changed: 0, removed: 0, unchanged: 0 };
  if (Object.values(run.scope ?? {}).some(Boolean)) return { counts, problems: [] };
  return withArchive(settings, { keep: !run.dryRun }, (opened) => mirror(opened, run));
}

async function mirror(archive: Archive, run: Run): Promise<Tally> {
  const { settings, inventory } = archive;
  if (!run.dryRun) await prepare(archive);
  else if (archive.exists) await catchUp(archive);

  const look = async (): Promise<[Unarchived, string[]]> => [
    readUnarchived(settings, inventory),
    await listSpool(settings.paths),
  ];
  const [unarchived, spooled] = await (run.dryRun ? look() : whileEditing(settings.paths, look));
  const live = scanLive(settings);
  const adopted = inventory.manifestNames().length === 0 ? await adoptShelves(archive, run, live) : 0;
  const seen = inventory.seen();
  const removed = new Set(findRemoved(settings, live, seen.keys(), inventory.get("folders") ?? {}));
  const touched = [...live.files].filter(([file, { stamp }]) => !stamp || seen.get(file) !== stamp);
  const written = withUnnamed(archive, unarchived.versions, spooled, run.now);
  const files = [...new Set([...touched.map(([file]) => file), ...removed, ...written.keys()])].sort();

  const taken = new Set<string>();
  const additions = await concurrently(files, async (file) => {
    run.signal?.throwIfAborted();
    const { history, contents } = await readWritten(archive, written.get(file) ?? [], run.now);
    const bytes = await readLive(live, file);
    const sha = bytes && sha256(bytes);
    if (sha) contents.set(sha, bytes);
    const isGone = removed.has(file) || (!file.startsWith("other/") && live.unreadable.size === 0 && !sha);
    if (sha || isGone) history.push({ file, time: run.now.toISOString(), sha: sha ?? null });
    return keepVersions(archive, run, { file, history, contents }, taken);
  });

  const counts = tally(archive, run, additions, live);
  if (!run.dryRun) {
    const versions = additions.flatMap((addition) => addition.versions);
    const stored = additions.flatMap((addition) => addition.stored);
    // Noted first, so that a file deleted after a crash here is still missed.
    inventory.see(touched.map(([file]) => [file, ""]));
    if (versions.length > 0) await commit(archive, run.now, { journalled: unarchived.lastEntry, versions, stored });
    const stamps = files.map((file) => [file, live.files.get(file)?.stamp] as const);
    inventory.see(stamps.filter(([file, stamp]) => stamp !== undefined || !inventory.latest(file)?.sha));
    inventory.set("folders", { ...inventory.get("folders"), ...live.folders });
    inventory.set("cursor", unarchived.cursor);
    await drain(archive, spooled);
  }
  const problems = [...live.unreadable].map(([path, reason]) => `Could not look at ${path}: ${reason}`);
  return { counts: adopted > 0 ? { adopted, ...counts } : counts, problems };
}

async function adoptShelves(archive: Archive, run: Run, live: Live): Promise<number> {
  const adoption = await planAdoption(archive.root, live, run.now);
  for (const { at } of adoption.stored) run.explain(`adopted ${at}`);
  if (adoption.stored.length > 0 && !run.dryRun) await commit(archive, run.now, adoption);
  return adoption.stored.length;
}

/** Adds the spooled bytes that no journal entry names, as after the journal was deleted. */
function withUnnamed(
  { inventory }: Archive,
  written: Unarchived["versions"],
  spooled: readonly string[],
  now: Date,
): Unarchived["versions"] {
  const named = shasIn(written);
  const unnamed = spooled.filter((sha) => !named.has(sha) && inventory.copiesWith("sha", sha).length === 0);
  const versions = unnamed.map((sha) => ({ file: `other/unnamed/${sha}.md`, time: now.toISOString(), sha }));
  return new Map([...written, ...versions.map((version): [string, Version[]] => [version.file, [version]])]);
}

function shasIn(written: Unarchived["versions"]): Set<string | null> {
  return new Set([...written.values()].flat().map(({ sha }) => sha));
}

/** The journalled versions whose bytes are in the spool, each dated within the span that this run covers. */
async function readWritten(
  { settings, inventory }: Archive,
  written: readonly Version[],
  now: Date,
): Promise<{ history: Version[]; contents: Map<string, Buffer> }> {
  const history: Version[] = [];
  const contents = new Map<string, Buffer>();
  for (const version of written) {
    const bytes = version.sha ? await readSpooled(settings.paths, version.sha) : undefined;
    if (version.sha && bytes) contents.set(version.sha, bytes);
    else if (version.sha || contents.size === 0) continue;
    const isInSpan = version.time > (inventory.get("updated") ?? "") && version.time <= now.toISOString();
    history.push(isInSpan ? version : { ...version, time: now.toISOString() });
  }
  return { history, contents };
}

/** A file that cannot be read is taken out of `live`, so that it is tried again next time. */
async function readLive(live: Live, file: string): Promise<Buffer | undefined> {
  const path = live.files.get(file)?.path;
  if (!path) return undefined;
  const bytes = await unlessMissing(readFile(path)).catch((error) => void live.unreadable.set(path, messageOf(error)));
  if (!bytes) live.files.delete(file);
  return bytes;
}

function tally({ inventory }: Archive, run: Run, additions: readonly Additions[], live: Live): Tally["counts"] {
  const counts = { added: 0, changed: 0, removed: 0, unchanged: live.files.size };
  for (const { versions } of additions) {
    const last = versions.at(-1);
    if (!last) continue;
    const outcome = !last.sha ? "removed" : inventory.latest(last.file)?.sha ? "changed" : "added";
    counts[outcome]++;
    if (live.files.has(last.file)) counts.unchanged--;
    run.explain(`${outcome} ${last.file}${versions.length > 1 ? ` (${versions.length} versions)` : ""}`);
  }
  return counts;
}

/** Removes the spooled copies that this run dealt with, but for those that a write has named again since. */
async function drain({ settings, inventory }: Archive, spooled: readonly string[]): Promise<void> {
  if (spooled.length === 0) return;
  await whileEditing(settings.paths, async () => {
    const needed = shasIn(readUnarchived(settings, inventory).versions);
    const done = spooled.filter((sha) => !needed.has(sha));
    await concurrently(done, (sha) => rm(spoolPath(settings.paths, sha), { force: true }));
  });
}
