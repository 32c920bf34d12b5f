import { lstatSync } from "node:fs";
import type { Cause, Change } from "../../archive/editor.js";
import { eraseFromArchive, eraseFromSpool, type Kept } from "../../archive/erase.js";
import { livePath, unexpiredName } from "../../archive/names.js";
import type { Archive } from "../../archive/open.js";
import { type Past, readPast } from "../../archive/past.js";
import { finishInterrupted } from "../../archive/pending.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { fileOf } from "../../notes/collections.js";
import { StillroomError } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { transact } from "../../store/transaction.js";
import { scrubDerived } from "../derived.js";
import { withDeparted } from "./departed.js";
import { withJobsHeld } from "./erasing.js";
import { findDeparted, refuseUnknown } from "./locate.js";
import { findLeftovers, type Leftover } from "./purge/leftovers.js";
import { Lineage } from "./purge/lineage.js";
import { Phrases } from "./purge/phrases.js";
import { type PurgePlan, planPurge, planPurgeOfEarlier } from "./purge/plan.js";
import { unfinishedNotes, unfinishedVersions, wasPurged } from "./purge/tombstones.js";

export interface PurgeRequest {
  note: string;
  confirmed: boolean;
  /** Keep the note as it is now, and erase only its earlier versions. */
  onlyEarlier?: boolean;
}

export interface Purge {
  /** The notes that go, under each name that they have had, with every version. */
  erased: string[];
  /** Notes that lose the lines which came from those, and their earlier versions. */
  trimmed: string[];
  /** How many versions go in all. */
  versions: number;
  /** Where the note itself came from. These stay, and may hold the same words. */
  sources: string[];
  /** What a search of all that Stillroom keeps found of the text afterwards. Absent if there was no text to search for. */
  left?: Leftover[];
  /** False unless it was confirmed. */
  done: boolean;
}

/**
 * Erases a note and what was derived from it: from the tiers, `.expired/`, the archive, the spool and the indexes.
 * It cannot be undone, so without `confirmed` it only says what would go.
 */
export async function purge(indexes: Indexes, request: PurgeRequest, cause: Cause): Promise<Purge> {
  const { settings } = indexes;
  await finishInterrupted(settings.paths);
  const { note, plan } = await withJobsHeld(indexes, async (archive) => {
    const note = await findNote(indexes, request);
    const past = await readPast(archive);
    const plan = await planFor(indexes, past, note, request.onlyEarlier);
    if (request.confirmed) {
      const dated = { now: new Date(), ...cause };
      await erase(indexes, archive, past, plan, dated);
      await finishPurges(indexes, archive, dated);
    }
    return { note, plan };
  });
  const stays = new Set([...plan.trimmed.map((one) => one.note.path), request.onlyEarlier && note?.path]);
  const names = plan.versions.map(({ file }) => livePath(settings, unexpiredName(file)) ?? file);
  const isSearched = request.confirmed && plan.texts.length > 0;
  return {
    erased: [...new Set([...plan.erased.map(({ path }) => path), ...names])].filter((path) => !stays.has(path)),
    trimmed: plan.trimmed.map((one) => one.note.path),
    versions: new Set(plan.versions.map(({ sha }) => sha)).size,
    sources: note?.promotedFrom ?? [],
    left: isSearched ? await findLeftovers(settings, new Phrases(plan.texts, plan.keptText)) : undefined,
    done: request.confirmed,
  };
}

/** Undefined if it was purged already. */
async function findNote(
  indexes: Indexes,
  { note: reference, onlyEarlier }: PurgeRequest,
): Promise<FileRecord | undefined> {
  // An id that a sync conflict has doubled is still one note's.
  const live = indexes.metadata.resolve(reference) ?? indexes.metadata.byKey(reference);
  if (onlyEarlier) return live ?? refuseUnknown(reference);
  const note = live ?? (await findDeparted(indexes, reference));
  return note || wasPurged(indexes, reference) ? note : refuseUnknown(reference);
}

async function planFor(
  indexes: Indexes,
  past: Past,
  note: FileRecord | undefined,
  onlyEarlier = false,
): Promise<PurgePlan> {
  if (!note) return { erased: [], trimmed: [], versions: [], texts: [] };
  const lineage = await Lineage.of(indexes, past);
  if (onlyEarlier) return planPurgeOfEarlier(lineage, note);
  return planPurge(lineage, note, await withDeparted(indexes.settings, (index) => index.all()));
}

async function erase(
  indexes: Indexes,
  archive: Archive,
  past: Past,
  plan: PurgePlan,
  cause: Cause & { now: Date },
): Promise<void> {
  const { settings } = indexes;
  const all = [...unfinishedVersions(indexes, past), ...plan.versions];
  const versions = [...new Map(all.map((version) => [`${version.sha} ${version.file}`, version])).values()];
  const files = [...new Set(versions.map(({ file }) => file))];
  const tombstones = plan.erased.map(
    ({ key, path }): Happening => ({ event: "purge", note: key, file: fileOf(settings.collections, path) }),
  );
  await transact(indexes, cause, (tx) => tx.record([{ event: "purge-start", files, versions }, ...tombstones]));

  await eraseFromArchive(archive, versions, cause.now);
  const changes = changesFor(indexes, past, plan, versions);
  const [edited] = await transact(indexes, cause, (tx) => tx.tryWrite(changes));
  await eraseFromSpool(settings.paths, versions);
  await scrubDerived(indexes);
  if (edited) throw new StillroomError("conflict", `${edited.path} was edited during the purge. Run it again.`);
}

/** One `purge-end` closes every purge before it, so the notes that those were cut short of removing go first. */
async function finishPurges(indexes: Indexes, archive: Archive, cause: Cause & { now: Date }): Promise<void> {
  for (const note of unfinishedNotes(indexes)) {
    if (!indexes.metadata.byPath(note.path)) continue;
    const past = await readPast(archive);
    await erase(indexes, archive, past, await planFor(indexes, past, note), cause);
  }
  await transact(indexes, cause, (tx) => tx.record([{ event: "purge-end" }]));
}

/** The named note goes last, so that after a crash it still leads to the rest. Links go while they still lead somewhere. */
function changesFor({ metadata }: Indexes, past: Past, plan: PurgePlan, versions: readonly Kept[]): Change[] {
  const reason = "purged";
  const expired = past.expired.filter((one) => versions.some(({ file, sha }) => file === one.file && sha === one.sha));
  const live = plan.erased.filter(({ path, key }) => metadata.byPath(path)?.key === key).reverse();
  const isLink = ({ path }: FileRecord): boolean =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const removal = ({ path, sha, key }: { path: string; sha: string; key?: string }): Change => ({
    path,
    note: key,
    before: sha,
    content: null,
    reason,
  });
  return [
    ...plan.trimmed.map(({ note, remainder }) => ({ ...removal(note), content: remainder })),
    ...[...live.filter(isLink), ...expired, ...live.filter((one) => !isLink(one))].map(removal),
  ];
}
