import { applyChanges, type Cause, type Change, type Move, moveNotes } from "../archive/editor.js";
import { finishInterrupted } from "../archive/pending.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import type { Happening } from "../notes/events.js";
import { appendJournal } from "../notes/journal.js";
import type { Run } from "../notes/run.js";
import { withWriteLock } from "./lock.js";

/**
 * Runs `work` as the only writer, on indexes that have taken in the journal, so what it looks up still holds when it
 * writes. Other writers wait meanwhile: ask a model or read transcripts before, not inside. It does not nest; pass the
 * transaction on instead. Nothing is rolled back, so do whatever may refuse before the first write.
 */
export function transact<T>(indexes: Indexes, cause: Cause, work: (tx: Transaction) => Promise<T>): Promise<T> {
  const { paths } = indexes.settings;
  return withWriteLock(paths, async () => {
    await finishInterrupted(paths);
    await indexes.refresh([]);
    return work(new Transaction(indexes, cause));
  });
}

/** When a method resolves, its changes are on disk, in the journal, and in the metadata and keyword indexes. */
export class Transaction {
  constructor(
    readonly indexes: Indexes,
    readonly cause: Cause,
  ) {}

  /** Writes, rewrites or removes notes. Returns the changes that were not made, because their file had been edited. */
  async tryWrite(changes: readonly Change[]): Promise<Change[]> {
    if (changes.length === 0) return [];
    const outcomes = await applyChanges(this.indexes.settings, changes, this.cause);
    await this.indexes.refresh(changes.map(({ path }) => path));
    return changes.filter((_, place) => outcomes[place] !== "done");
  }

  /** Renames notes. Returns the moves that were not made. */
  async tryMove(moves: readonly Move[]): Promise<Move[]> {
    if (moves.length === 0) return [];
    const outcomes = await moveNotes(this.indexes.settings, moves, this.cause);
    await this.indexes.refresh(moves.flatMap(({ from, to }) => [from, to]));
    return moves.filter((_, place) => outcomes[place] !== "done");
  }

  /** `tryWrite`, where a change that was not made is a `conflict`. */
  async write(changes: readonly Change[]): Promise<void> {
    if ((await this.tryWrite(changes)).length > 0) throw editedMeanwhile();
  }

  async move(moves: readonly Move[]): Promise<void> {
    if ((await this.tryMove(moves)).length > 0) throw editedMeanwhile();
  }

  /** Journals events in the name of the transaction's actor and run. */
  async record(happenings: readonly Happening[]): Promise<void> {
    if (happenings.length === 0) return;
    const { actor, run, now } = this.cause;
    const entries = happenings.map((happening) => ({ run, ...happening, actor }));
    await appendJournal(this.indexes.settings.paths, entries, now);
    await this.indexes.refresh([]);
  }
}

/** Uses only add up, in any order, so they skip the lock: a search never makes a write wait. */
export function recordUses(indexes: Indexes, actor: string, notes: readonly NoteRecord[]): Promise<void> {
  return new Transaction(indexes, { actor }).record(
    notes.map(({ key, scope }) => ({ event: "use", note: key, scope })),
  );
}

export function editedMeanwhile(): StillroomError {
  return new StillroomError("conflict", "A memory was being edited just then, and was left alone. Try again.");
}

/** The cause of what a job's run writes. */
export function causeOf(actor: string, run: Run): Cause {
  return { actor, run: run.id, now: run.now };
}
