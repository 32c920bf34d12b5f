import { readFile } from "node:fs/promises";
import { messageOf, unlessMissing } from "../notes/errors.js";
import type { Run } from "../notes/run.js";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import { keepVersions } from "./keep.js";
import type { Live } from "./live.js";
import type { Additions, Version } from "./manifest.js";
import { isJournal, livePath } from "./names.js";
import { type Archive, commit } from "./open.js";
import { readSpooled } from "./spool.js";

/** What all the batches of one run share. */
export interface Mirroring {
  archive: Archive;
  run: Run;
  live: Live;
  /** The files that were seen before, and are known to be gone. */
  removed: ReadonlySet<string>;
  /** When a run last added to the archive, before this one. */
  lastRun: string;
  /** What became of each file that gained a version. */
  outcomes: Map<string, "added" | "changed" | "removed">;
}

/** The work of one manifest. */
export interface Batch {
  /** Journalled versions, by file. */
  written: ReadonlyMap<string, Version[]>;
  /** The last journal entry among them. */
  journalled?: string;
  /** The files to compare with this machine's. */
  compared: readonly string[];
}

export async function archiveBatch(mirroring: Mirroring, { written, journalled, compared }: Batch): Promise<void> {
  const { archive, run, live } = mirroring;
  const { inventory } = archive;
  const isCompared = new Set(compared);
  const files = [...new Set([...written.keys(), ...compared])].sort();
  const taken = new Set<string>();
  const additions = await concurrently(files, async (file) => {
    run.signal?.throwIfAborted();
    const { history, contents } = await readWritten(mirroring, written.get(file) ?? []);
    const present = isCompared.has(file) ? await readPresent(mirroring, file, contents) : undefined;
    if (present) history.push(present);
    const kept = await keepVersions(archive, run, { file, history, contents }, taken);
    noteOutcome(mirroring, kept.versions);
    return present ? withModified(archive, kept, present) : kept;
  });
  if (run.dryRun) return;

  const versions = additions.flatMap((addition) => addition.versions);
  const stored = additions.flatMap((addition) => addition.stored);
  // Noted first, so that a file deleted after a crash here is still missed.
  inventory.see(files.filter((file) => !file.startsWith("other/")).map((file) => [file, ""]));
  if (versions.length > 0) await commit(archive, run.now, { journalled, versions, stored });
  const stamps = compared.map((file) => [file, live.files.get(file)?.stamp] as const);
  inventory.see(stamps.filter(([file, stamp]) => stamp !== undefined || !inventory.latest(file)?.sha));
}

/** The journalled versions whose bytes are in the spool, each dated within the span that this run covers. */
async function readWritten(
  { archive, run, lastRun }: Mirroring,
  written: readonly Version[],
): Promise<{ history: Version[]; contents: Map<string, Buffer> }> {
  const now = run.now.toISOString();
  const history: Version[] = [];
  const contents = new Map<string, Buffer>();
  for (const version of written) {
    const bytes = version.sha ? await readSpooled(archive.settings.paths, version.sha) : undefined;
    if (version.sha && bytes) contents.set(version.sha, bytes);
    else if (version.sha || contents.size === 0) continue;
    history.push(version.time > lastRun && version.time <= now ? version : { ...version, time: now });
  }
  return { history, contents };
}

/** The file's present version, whose bytes are added to `contents`. One that cannot be read is tried again next time. */
async function readPresent(
  { archive, run, live, removed }: Mirroring,
  file: string,
  contents: Map<string, Buffer>,
): Promise<Version | undefined> {
  const time = run.now.toISOString();
  const [found, path = file] = [live.files.get(file), livePath(archive.settings, file)];
  const refused = (error: unknown): undefined => void live.unreadable.set(path, messageOf(error));
  const bytes = found && (await unlessMissing(readFile(path)).catch(refused));
  if (found && bytes) {
    const sha = sha256(bytes);
    contents.set(sha, bytes);
    return {
      file,
      time,
      sha,
      modified: isJournal(file) ? undefined : new Date(Math.round(found.modifiedMs)).toISOString(),
    };
  }
  live.files.delete(file);
  const isGone = removed.has(file) || (!file.startsWith("other/") && live.unreadable.size === 0);
  return isGone ? { file, time, sha: null } : undefined;
}

/** Puts the modification time on the file's last version. If only that time is new, the version is listed again. */
function withModified({ inventory }: Archive, { versions, stored }: Additions, present: Version): Additions {
  const { file, sha, modified } = present;
  if (!sha || inventory.modified(file, sha) === modified) return { versions, stored };
  return { versions: [...versions.slice(0, -1), { ...(versions.at(-1) ?? present), modified }], stored };
}

function noteOutcome({ archive, run, outcomes }: Mirroring, versions: readonly Version[]): void {
  const last = versions.at(-1);
  if (!last) return;
  const isNew = outcomes.get(last.file) === "added" || !archive.inventory.latest(last.file)?.sha;
  const outcome = !last.sha ? "removed" : isNew ? "added" : "changed";
  outcomes.set(last.file, outcome);
  run.explain(`${outcome} ${last.file}${versions.length > 1 ? ` (${versions.length} versions)` : ""}`);
}
