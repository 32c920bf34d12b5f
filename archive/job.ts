import type { Run, Tally } from "../notes/run.js";
import type { Settings } from "../notes/settings/load.js";
import { planAdoption } from "./adopt.js";
import { archiveBatch, type Batch, type Mirroring } from "./batch.js";
import { drain } from "./drain.js";
import { findRemoved, type Live, scanLive } from "./live.js";
import type { Version } from "./manifest.js";
import { type Archive, catchUp, commit, prepare, withArchive } from "./open.js";
import { whileEditing } from "./pending.js";
import { keepSettings } from "./settings.js";
import { listSpool } from "./spool.js";
import { byFile, readUnarchived, type Unarchived, versionsAmong } from "./unarchived.js";
import { spotCheck } from "./verify.js";

/** A manifest is written for this many writes or files, which bounds the memory of a run and of whatever reads it. */
const BATCH_SIZE = 2000;

/**
 * Brings the archive up to date with every tier, the journal and the settings, and drains the spool into it. It is the
 * owner's job: a run with a scope does nothing. With nothing to do it writes no manifest, and reads no note.
 */
export async function archive(settings: Settings, run: Run, batchSize = BATCH_SIZE): Promise<Tally> {
  const counts = { added: 0, changed: 0, removed: 0, unchanged: 0 };
  if (Object.values(run.scope ?? {}).some(Boolean)) return { counts, problems: [] };
  return withArchive(settings, { keep: !run.dryRun }, (opened) => mirror(opened, run, batchSize));
}

/** The job's work, on an archive that is open. */
export async function mirror(archive: Archive, run: Run, batchSize = BATCH_SIZE): Promise<Tally> {
  const { settings, inventory } = archive;
  if (!run.dryRun) await prepare(archive);
  else if (archive.exists) await catchUp(archive);

  const look = async (): Promise<[Unarchived, string[]]> => [
    readUnarchived(settings, inventory),
    await listSpool(settings.paths),
  ];
  const [{ writes, cursor }, spooled] = await (run.dryRun ? look() : whileEditing(settings.paths, look));
  const live = scanLive(settings);
  const adopted = inventory.manifestNames().length === 0 ? await adoptShelves(archive, run, live) : 0;
  const { touched, removed } = compare(archive, live);
  const lastRun = inventory.get("updated") ?? "";
  const mirroring: Mirroring = { archive, run, live, removed, lastRun, outcomes: new Map() };
  const unnamed = findUnnamed(archive, writes, spooled, run.now);
  for (const batch of batches(writes, unnamed, [...touched, ...removed], batchSize))
    await archiveBatch(mirroring, batch);

  const problems = [...live.unreadable].map(([path, reason]) => `Could not look at ${path}: ${reason}`);
  if (!run.dryRun) {
    inventory.set("folders", { ...inventory.get("folders"), ...live.folders });
    inventory.set("cursor", cursor);
    problems.push(...(await drain(archive, spooled)));
    await keepSettings(settings.paths);
    await spotCheck(archive);
  }
  return { counts: { ...(adopted > 0 && { adopted }), ...tally(mirroring) }, problems };
}

/** The files that may have changed since the last run, and those that are gone. */
function compare({ settings, inventory }: Archive, live: Live): { touched: Set<string>; removed: Set<string> } {
  const touched = new Set(live.files.keys());
  const absent: string[] = [];
  for (const [file, stamp] of inventory.seen()) {
    if (!live.files.has(file)) absent.push(file);
    else if (stamp && stamp === live.files.get(file)?.stamp) touched.delete(file);
  }
  return { touched, removed: new Set(findRemoved(settings, live, absent, inventory.get("folders") ?? {})) };
}

/**
 * Writes go first and in the journal's order, so that each manifest can say how far it reaches. A file is compared with
 * this machine's no sooner than its last write, so its present bytes are its last version. A small run is one batch.
 */
function* batches(writes: Unarchived["writes"], unnamed: Version[], changed: string[], size: number): Generator<Batch> {
  const files = new Set(changed);
  for (const { versions } of writes) for (const { file } of versions) files.add(file);
  const waiting = [...files].sort();
  do {
    const some = writes.splice(0, size);
    const isLastOfWrites = writes.length === 0;
    yield {
      written: byFile([...versionsAmong({ writes: some }), ...unnamed.splice(0, size)]),
      journalled: some.at(-1)?.id,
      compared: isLastOfWrites ? waiting.splice(0, size) : [],
    };
  } while (writes.length + unnamed.length + waiting.length > 0);
}

async function adoptShelves(archive: Archive, run: Run, live: Live): Promise<number> {
  const adoption = await planAdoption(archive.root, live, run.now);
  for (const { at } of adoption.stored) run.explain(`adopted ${at}`);
  if (adoption.stored.length > 0 && !run.dryRun) await commit(archive, run.now, adoption);
  return adoption.stored.length;
}

/** The spooled bytes that no journal entry names, as after the journal was deleted. */
function findUnnamed(
  { inventory }: Archive,
  writes: Unarchived["writes"],
  spooled: readonly string[],
  now: Date,
): Version[] {
  const named = new Set(versionsAmong({ writes }).map(({ sha }) => sha));
  const unnamed = spooled.filter((sha) => !named.has(sha) && inventory.copiesWith("sha", sha).length === 0);
  return unnamed.map((sha) => ({ file: `other/unnamed/${sha}.md`, time: now.toISOString(), sha }));
}

function tally({ live, outcomes }: Mirroring): Tally["counts"] {
  const counts = { added: 0, changed: 0, removed: 0, unchanged: live.files.size };
  for (const [file, outcome] of outcomes) {
    counts[outcome]++;
    if (live.files.has(file)) counts.unchanged--;
  }
  return counts;
}
