import { existsSync, lstatSync } from "node:fs";
import { isAbsolute } from "node:path";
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
import { listOf } from "../../notes/note.js";
import { transact } from "../../store/transaction.js";
import { scrubDerived } from "../derived.js";
import { withDeparted } from "./departed.js";
import { withJobsHeld } from "./erasing.js";
import { findDeparted, refuseUnknown } from "./locate.js";
import { findLeftovers, type Leftover } from "./purge/leftovers.js";
import { Lineage } from "./purge/lineage.js";
import { Phrases, tellingNames } from "./purge/phrases.js";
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
  /** Paths whose earlier versions stay, since they were another note's before this one took the name. */
  spared: string[];
  /** The agents' own transcripts of the sessions that go. Stillroom never changes those. */
  transcripts: string[];
  /** The erased files' names that have some of the text's words. They stay in the journal and the manifests. */
  names: string[];
  /** What a search of all that Stillroom keeps found of the text afterwards. Absent if there was no text to search for. */
  left?: Leftover[];
  /** False unless it was confirmed. */
  done: boolean;
}

interface Erasing {
  indexes: Indexes;
  archive: Archive;
  cause: Cause & { now: Date };
}

const MOST_ATTEMPTS = 3;

/**
 * Erases a note and what was derived from it: from the tiers, `.expired/`, the archive, the spool and the indexes.
 * It cannot be undone, so without `confirmed` it only says what would go.
 */
export async function purge(indexes: Indexes, request: PurgeRequest, cause: Cause): Promise<Purge> {
  const { settings } = indexes;
  await finishInterrupted(settings.paths);
  const { note, plan } = await withJobsHeld(indexes, async (archive) => {
    const note = await findNote(indexes, request);
    const { confirmed, onlyEarlier } = request;
    if (!confirmed) return { note, plan: await planFor(indexes, await readPast(archive), note, onlyEarlier) };
    const erasing = { indexes, archive, cause: { now: new Date(), ...cause } };
    const plan = await planAndErase(erasing, note, onlyEarlier);
    await finishPurges(erasing);
    return { note, plan };
  });
  // A note that only loses lines or versions is still there, and so is one that has taken over a former name.
  const formerNames = plan.versions
    .map(({ file }) => livePath(settings, unexpiredName(file)) ?? file)
    .filter((path) => !indexes.metadata.byPath(path));
  const isSearched = request.confirmed && plan.texts.length > 0;
  const erased = [...new Set([...plan.erased.map(({ path }) => path), ...formerNames])];
  return {
    erased,
    trimmed: plan.trimmed.map((one) => one.note.path),
    versions: new Set(plan.versions.map(({ sha }) => sha)).size,
    sources: note?.promotedFrom ?? [],
    spared: plan.spared,
    transcripts: transcriptsOf(plan.erased),
    names: tellingNames(erased, plan.texts),
    left: isSearched ? await findLeftovers(settings, new Phrases(plan.texts, plan.keptText)) : undefined,
    done: request.confirmed,
  };
}

function transcriptsOf(notes: readonly FileRecord[]): string[] {
  const paths = notes.flatMap(({ fields }) => [...listOf(fields.transcript), ...listOf(fields.subagents)]);
  return [...new Set(paths)].filter((path) => isAbsolute(path) && existsSync(path));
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
  if (!note) return { erased: [], trimmed: [], versions: [], texts: [], spared: [] };
  const lineage = await Lineage.of(indexes, past);
  if (onlyEarlier) return planPurgeOfEarlier(lineage, note);
  return planPurge(lineage, note, await withDeparted(indexes.settings, (index) => index.all()));
}

/** Writers do not wait for a purge, so it plans again when one of its files has changed. Returns the first plan. */
async function planAndErase(erasing: Erasing, note: FileRecord | undefined, onlyEarlier = false): Promise<PurgePlan> {
  const { indexes, archive } = erasing;
  let first: PurgePlan | undefined;
  for (let attempt = 1; ; attempt++) {
    const past = await readPast(archive);
    const present = note && indexes.metadata.byPath(note.path);
    const plan = await planFor(indexes, past, present?.key === note?.key ? present : note, onlyEarlier);
    first ??= plan;
    const edited = await erase(erasing, past, plan);
    if (!edited) return first;
    if (attempt === MOST_ATTEMPTS)
      throw new StillroomError("conflict", `${edited.path} was edited during the purge. Run it again.`);
  }
}

/** Stops at a file that has changed since the plan, and returns the change that was not made to it. */
async function erase({ indexes, archive, cause }: Erasing, past: Past, plan: PurgePlan): Promise<Change | undefined> {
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
  const edited = await transact(indexes, cause, async (tx) => {
    const [refused] = await tx.tryWrite(changes.slice(0, -1));
    return refused ?? (await tx.tryWrite(changes.slice(-1)))[0];
  });
  if (edited) return edited;
  await eraseFromSpool(settings.paths, versions);
  await scrubDerived(indexes);
  return undefined;
}

/** One `purge-end` closes every purge before it, so the notes that those were cut short of removing go first. */
async function finishPurges(erasing: Erasing): Promise<void> {
  const { indexes, cause } = erasing;
  for (const note of unfinishedNotes(indexes)) {
    if (indexes.metadata.byPath(note.path)) await planAndErase(erasing, note);
  }
  await transact(indexes, cause, (tx) => tx.record([{ event: "purge-end" }]));
}

/** The named note goes last, so that after a crash or a conflict it still leads to the rest. Links go while they still lead somewhere. */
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
