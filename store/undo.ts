import { isAbsolute } from "node:path";
import type { Change } from "../archive/editor.js";
import { readVersions } from "../archive/versions.js";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { pathOf } from "../notes/collections.js";
import { StillroomError } from "../notes/errors.js";
import type { Happening, JournalEntry } from "../notes/events.js";
import { lifting, revival } from "./lift.js";
import type { Transaction } from "./transaction.js";

export interface Undone {
  /** Paths that hold what they did before, or whose words are back in recall. */
  restored: string[];
  removed: string[];
  /** How many marks of "possibly outdated" were lifted. */
  unmarked: number;
  /** What stays as it is, and why. */
  kept: { path: string; reason: string }[];
}

/** All that the entries did to one file. */
interface Write {
  path: string;
  /** The last of them. */
  entry: JournalEntry<"write">;
  before: string | null;
}

/**
 * Reverses journal entries, given oldest first. A file that was changed since is left as it is. The journal keeps both
 * the entries and their undoing, under `name`, which is how a job knows not to do the same again. Undoing twice
 * changes nothing more.
 */
export async function undo(tx: Transaction, name: string, entries: readonly JournalEntry[]): Promise<Undone> {
  const { metadata } = tx.indexes;
  const writes = openWrites(tx, name, entries);
  // A moved note is put back before its copy is removed, and the copy stays if that fails.
  const restoring = await reverse(
    tx,
    name,
    writes.filter(({ before }) => before !== null),
  );
  const stuck = new Set(restoring.kept.map(({ entry }) => entry.note));
  const removing = await reverse(
    tx,
    name,
    writes.filter(({ before, entry }) => before === null && !stuck.has(entry.note)),
  );

  const marks = entries.flatMap((entry) => unmarking(metadata, name, entry));
  await tx.record(marks);
  const versions = [...restoring.done, ...removing.done].flatMap(({ entry }) => entry.after ?? []);
  const shown = await unhide(tx, name, entries, versions);
  return {
    restored: [...new Set([...restoring.done.map(({ path }) => path), ...shown])],
    removed: removing.done.map(({ path }) => path),
    unmarked: marks.filter(({ event }) => event === "settle").length,
    kept: [...restoring.kept, ...removing.kept].map(({ path, reason }) => ({ path, reason })),
  };
}

/** One for each file, less those that were undone under this name before. */
function openWrites({ indexes }: Transaction, name: string, entries: readonly JournalEntry[]): Write[] {
  const writes = new Map<string, Write>();
  for (const entry of entries.filter((one) => one.event === "write")) {
    const { file, note } = entry;
    const path = isAbsolute(file) ? file : pathOf(indexes.settings.collections, file);
    if (!path) {
      const message = `The run changed ${file}, and no collection has that name now. Add it back first.`;
      throw new StillroomError("invalid_settings", message);
    }
    const undoings = indexes.metadata.events({ note, event: "undo" });
    if (undoings.some((undoing) => undoing.undone === name && undoing.file === file)) continue;
    writes.set(path, { path, entry, before: (writes.get(path) ?? entry).before });
  }
  return [...writes.values()];
}

async function reverse(
  tx: Transaction,
  name: string,
  writes: readonly Write[],
): Promise<{ done: Write[]; kept: (Write & { reason: string })[] }> {
  const shas = writes.flatMap(({ before }) => before ?? []);
  const versions = await readVersions(tx.indexes.settings, shas);
  const reasons = new Map<string, string>();
  const changes = writes.flatMap(({ path, before, entry: { after, note, scope } }): Change[] => {
    const content = before === null ? null : versions.get(before);
    if (content !== undefined) return [{ path, before: after, content, note, scope, reason: `undoing ${name}` }];
    reasons.set(path, "its earlier version is in neither the spool nor the archive");
    return [];
  });
  for (const { path } of await tx.tryWrite(changes)) reasons.set(path, "it has changed since");
  const done = writes.filter(({ path }) => !reasons.has(path));
  await tx.record(
    done.map(({ entry: { note, scope, file, actor } }) => ({
      event: "undo",
      note,
      scope,
      file,
      undone: name,
      job: actor,
    })),
  );
  const kept = writes.flatMap((write) => {
    const reason = reasons.get(write.path);
    return reason ? { ...write, reason } : [];
  });
  return { done, kept };
}

/** Stands for the conflict in a mark that an undo put back, which no job then lifts. */
export const RESTORED_MARK = "restored";

/** What reverses an `outdate` or a `settle`, unless a later one has replaced it. */
function unmarking(metadata: MetadataIndex, name: string, entry: JournalEntry): Happening[] {
  const { id, event, note = "", scope, conflict, by, actor } = entry;
  if (event === "outdate") {
    return metadata.standing(note).outdatedBy === by ? [{ event: "settle", note, scope, conflict, keep: "both" }] : [];
  }
  if (event !== "settle") return [];
  // What a person settled names its conflict, which is then open again. Otherwise a job lifted a mark.
  if (conflict !== undefined) {
    const stands = settlementOf(metadata, note, conflict)?.id === id;
    return stands ? [{ event: "undo", note, scope, conflict, undone: name, job: actor }] : [];
  }
  const marks = metadata.events({ note }).filter((other) => other.event === "outdate" || other.event === "settle");
  const newer = marks.at(-1)?.id === id && metadata.byKey(marks.at(-2)?.by ?? "");
  return newer ? [{ event: "outdate", note, scope, by: newer.key, conflict: RESTORED_MARK }] : [];
}

/** The entry that settled a conflict of this note, unless it was undone. */
export function settlementOf(metadata: MetadataIndex, note: string, conflict: string): JournalEntry | undefined {
  const last = metadata.events({ note }).findLast((entry) => entry.conflict === conflict && entry.event !== "outdate");
  return last?.event === "settle" ? last : undefined;
}

/** Lifts the entries' own `forget` and `mute`, and the mutes that followed from versions now undone. Returns the paths. */
async function unhide(
  tx: Transaction,
  name: string,
  entries: readonly JournalEntry[],
  versions: readonly string[],
): Promise<string[]> {
  const { metadata } = tx.indexes;
  const shown: string[] = [];
  for (const { event, note = "" } of entries) {
    if (event !== "forget" || !metadata.standing(note).forgotten) continue;
    await tx.record(revival(metadata, note));
    shown.push(note);
  }
  const ids = new Set(entries.map(({ id }) => id));
  // A mute that was journalled again has a new id, and is known by its run. Only the given part of a run is undone.
  const notes = new Set(entries.map(({ note }) => note));
  const isLifted = ({ id, note, because = "" }: JournalEntry): boolean =>
    ids.has(id) || versions.includes(because) || (because === name && notes.has(note));
  const mutes = metadata.events({ event: "mute" }).filter(isLifted);
  const lifts = [...new Set(mutes.flatMap(({ note }) => note ?? []))].flatMap((key) =>
    lifting(metadata, key, isLifted),
  );
  await tx.record(lifts);
  return [...shown, ...lifts.flatMap(({ note }) => note ?? [])].flatMap((key) => metadata.byKey(key)?.path ?? []);
}
