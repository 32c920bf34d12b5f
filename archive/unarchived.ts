import type { JournalEntry } from "../notes/events.js";
import { type JournalCursor, readJournal } from "../notes/journal.js";
import type { Settings } from "../notes/settings/load.js";
import type { Inventory } from "./inventory.js";
import type { Version } from "./manifest.js";
import { archiveNameOfFile } from "./names.js";

/** What Stillroom has written since the archive job last ran. */
export interface Unarchived {
  /** Oldest first: each journal entry's id, and the versions that it names. Their bytes are in the spool. */
  writes: { id: string; versions: Version[] }[];
  cursor: JournalCursor;
}

/** With no inventory, all that Stillroom ever wrote. */
export function readUnarchived(settings: Settings, inventory?: Inventory): Unarchived {
  const from = inventory?.get("cursor");
  const journalled = inventory?.get("journalled");
  const unarchived: Unarchived = { writes: [], cursor: { ...from } };
  for (const { file, offset, entries } of readJournal(settings.paths, from)) {
    unarchived.cursor[file] = offset;
    for (const entry of entries) {
      if (entry.event !== "write" && entry.event !== "back-off") continue;
      unarchived.writes.push({ id: entry.id, versions: versionsIn(archiveNameOfFile(settings, entry.file), entry) });
      // The cursor lags if a run was killed after a manifest.
      if (entry.id === journalled) unarchived.writes = [];
    }
  }
  return unarchived;
}

/** Each file's versions, in the order given. */
export function byFile<T extends { file: string }>(versions: Iterable<T>): Map<string, T[]> {
  const files = new Map<string, T[]>();
  for (const version of versions) {
    const earlier = files.get(version.file);
    if (earlier) earlier.push(version);
    else files.set(version.file, [version]);
  }
  return files;
}

export function versionsAmong({ writes }: Pick<Unarchived, "writes">): Version[] {
  return writes.flatMap(({ versions }) => versions);
}

function versionsIn(file: string, { time, actor, before, after }: JournalEntry): Version[] {
  const old = typeof before === "string" ? [{ file, time, sha: before }] : [];
  return typeof after === "string" || after === null ? [...old, { file, time, sha: after, actor }] : old;
}

/** Drops each version that only repeats the one before it. */
export function withoutRepeats(versions: readonly Version[], previous: string | null = null): Version[] {
  return versions.filter(({ sha }, index) => sha !== (index === 0 ? previous : versions[index - 1]?.sha));
}
