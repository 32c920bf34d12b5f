import { isAbsolute } from "node:path";
import { applyChanges, type Cause, type Change } from "../archive/editor.js";
import { finishInterrupted } from "../archive/pending.js";
import { readVersion } from "../archive/versions.js";
import type { Indexes } from "../indexers/indexes.js";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { pathOf } from "../notes/collections.js";
import { StillroomError } from "../notes/errors.js";
import type { JournalEntry, NewEntry } from "../notes/events.js";
import { appendJournal } from "../notes/journal.js";

export interface Undone {
  run: string;
  /** Paths that hold what they did before the run. */
  restored: string[];
  removed: string[];
  /** How many marks of "possibly outdated" were lifted. */
  unmarked: number;
  /** What stays as it is, and why. */
  kept: { path: string; reason: string }[];
}

/** All that a run did to one file. */
interface Write {
  path: string;
  entry: JournalEntry;
  before: string | null;
  after: string | null;
}

/**
 * Reverses a run's writes and marks. A file that was changed since is left as it is. The journal keeps both the run and
 * its undoing, which is how the next run knows not to do the same again. Undoing twice changes nothing more.
 */
export async function undoRun(indexes: Indexes, run: string, cause: Cause): Promise<Undone> {
  await finishInterrupted(indexes.settings.paths);
  await indexes.refresh([]);
  const events = indexes.metadata.events({ run });
  if (events.length === 0) {
    throw new StillroomError(
      "not_found",
      `The journal has no changes by a run called ${run}. \`stillroom undo\` lists recent runs.`,
    );
  }
  return undoEntries(indexes, run, events, cause);
}

/** `undoRun` for any of the journal's entries. `run` names them in the result and in the journal. */
export async function undoEntries(
  indexes: Indexes,
  run: string,
  events: readonly JournalEntry[],
  cause: Cause,
): Promise<Undone> {
  const { metadata, settings } = indexes;
  const result: Undone = { run, restored: [], removed: [], unmarked: 0, kept: [] };
  const entries: NewEntry[] = [];
  const stuck = new Set<string | undefined>();
  const isOpen = ({ entry, path }: Write): boolean =>
    !metadata
      .events({ note: entry.note, event: "undo" })
      .some(({ undone, file }) => undone === run && file === (entry.file ?? path));
  const writes = writesOf(indexes, events).filter(isOpen);

  const reverse = async (batch: Write[], done: string[]): Promise<void> => {
    const planned: [Write, Change][] = [];
    for (const write of batch) {
      const { path, entry, before, after } = write;
      const content = before === null ? null : await readVersion(settings, before);
      if (content !== undefined)
        planned.push([
          write,
          { path, before: after, content, note: entry.note, scope: entry.scope, reason: `undoing ${run}` },
        ]);
      else keep(write, "its earlier version is in neither the spool nor the archive");
    }
    const outcomes = await applyChanges(
      settings,
      planned.map(([, change]) => change),
      cause,
    );
    for (const [place, [write]] of planned.entries()) {
      const { note, scope, file, actor } = write.entry;
      if (outcomes[place] !== "done") keep(write, "it has changed since");
      else {
        done.push(write.path);
        entries.push({ event: "undo", actor: cause.actor, run: cause.run, note, scope, file, undone: run, job: actor });
      }
    }
  };
  const keep = ({ path, entry }: Write, reason: string): void => {
    stuck.add(entry.note);
    result.kept.push({ path, reason });
  };
  // A moved note is put back before its copy is removed, and the copy stays if that fails.
  await reverse(
    writes.filter(({ before }) => before !== null),
    result.restored,
  );
  await reverse(
    writes.filter(({ before, entry }) => before === null && !stuck.has(entry.note)),
    result.removed,
  );

  const lifted = events.flatMap((entry) => liftMark(metadata, entry, cause));
  result.unmarked = lifted.filter(({ event }) => event === "settle").length;
  await appendJournal(settings.paths, [...entries, ...lifted], cause.now);
  await indexes.refresh(writes.map(({ path }) => path));
  return result;
}

function writesOf({ settings }: Indexes, events: readonly JournalEntry[]): Write[] {
  const shaOf = (value: unknown): string | null => (typeof value === "string" ? value : null);
  const writes = new Map<string, Write>();
  for (const entry of events.filter(({ event }) => event === "write")) {
    const file = String(entry.file);
    const path = isAbsolute(file) ? file : pathOf(settings.collections, file);
    if (!path)
      throw new StillroomError(
        "invalid_settings",
        `The run changed ${file}, and no collection has that name now. Add it back first.`,
      );
    const { before } = writes.get(path) ?? { before: shaOf(entry.before) };
    writes.set(path, { path, entry, before, after: shaOf(entry.after) });
  }
  return [...writes.values()];
}

/** Stands for the conflict in a mark that an undo put back, which no job then lifts. */
export const RESTORED_MARK = "restored";

/** What reverses a change of standing, unless a later one has replaced it. */
function liftMark(
  metadata: MetadataIndex,
  { id, event, note = "", scope, conflict, by }: JournalEntry,
  { actor, run }: Cause,
): NewEntry[] {
  const about = { actor, run, note, scope };
  const standing = metadata.standing(note);
  if (event === "outdate")
    return standing.outdatedBy === by ? [{ ...about, event: "settle", conflict, keep: "both" }] : [];
  // A job lifted a mark. What a person settled names its conflict.
  if (event === "settle" && conflict === undefined) {
    const [mark, last] = metadata
      .events({ note })
      .filter((other) => ["outdate", "settle"].includes(other.event))
      .slice(-2);
    const newer = last?.id === id && metadata.byKey(mark?.by ?? "");
    return newer ? [{ ...about, event: "outdate", by: newer.key, conflict: RESTORED_MARK }] : [];
  }
  // `revive` lifts everything at once, so it would also undo what a person has forgotten.
  const hidings = metadata.events({ note }).filter((other) => ["mute", "forget", "revive"].includes(other.event));
  return event === "mute" && hidings.every((other) => other.id === id) ? [{ ...about, event: "revive" }] : [];
}

export interface RunSummary {
  run: string;
  actor: string;
  time: string;
  /** How many notes it wrote or marked. */
  notes: number;
}

/** The latest runs that changed something, newest first. */
export function recentRuns({ metadata }: Indexes, limit = 10): RunSummary[] {
  const sql = `SELECT run, entry ->> 'actor' AS actor, entry ->> 'time' AS time, count(DISTINCT note) AS notes, max(seq) AS last
    FROM events WHERE run IS NOT NULL AND event IN ('write', 'outdate', 'settle') GROUP BY run ORDER BY last DESC LIMIT ?`;
  return metadata.db.all<RunSummary>(sql, limit).map(({ run, actor, time, notes }) => ({ run, actor, time, notes }));
}
