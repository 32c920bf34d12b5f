import type { JournalEntry } from "../notes/events.js";
import { type JournalCursor, readJournal } from "../notes/journal.js";
import type { Settings } from "../notes/settings/load.js";
import type { Inventory } from "./inventory.js";
import type { Version } from "./manifest.js";
import { archiveNameOfFile } from "./names.js";

/** What Stillroom has written since the archive job last ran. */
export interface Unarchived {
  /** Each file's versions, oldest first. Their bytes are in the spool. */
  versions: Map<string, Version[]>;
  cursor: JournalCursor;
  lastEntry?: string;
}

/** With no inventory, all that Stillroom ever wrote. */
export function readUnarchived(settings: Settings, inventory?: Inventory): Unarchived {
  const from = inventory?.get("cursor");
  const unread = [...readJournal(settings.paths, from)];
  const writes = unread.flatMap(({ entries }) => entries.filter(({ event }) => /^(?:write|back-off)$/.test(event)));
  const journalled = inventory?.get("journalled");
  const versions = new Map<string, Version[]>();
  // The cursor lags if a run was killed just after its manifest.
  for (const entry of writes.slice(writes.findIndex(({ id }) => id === journalled) + 1)) {
    const file = archiveNameOfFile(settings, String(entry.file));
    const list = versions.get(file) ?? [];
    versions.set(file, list);
    list.push(...versionsIn(file, entry));
  }
  const cursor = { ...from, ...Object.fromEntries(unread.map(({ file, offset }) => [file, offset])) };
  return { versions, cursor, lastEntry: writes.at(-1)?.id };
}

function versionsIn(file: string, { time, actor, before, after }: JournalEntry): Version[] {
  const old = typeof before === "string" ? [{ file, time, sha: before }] : [];
  return typeof after === "string" || after === null ? [...old, { file, time, sha: after, actor }] : old;
}

/** Drops each version that only repeats the one before it. */
export function withoutRepeats(versions: readonly Version[], previous: string | null = null): Version[] {
  return versions.filter(({ sha }, index) => sha !== (index === 0 ? previous : versions[index - 1]?.sha));
}
