import { applyChanges, type Change } from "../archive/editor.js";
import { StillroomError } from "../notes/errors.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { appendJournal, type NewEntry } from "../notes/journal.js";
import { LIMITS } from "../notes/limits.js";
import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { makeQueue } from "../notes/queue.js";
import type { Session } from "./operation.js";

const queued = makeQueue();

/** Runs a verb while no other does, in any process, so that what it looked up still holds when it writes. */
export function inTurn<T>({ indexes }: Session, action: () => Promise<T>): Promise<T> {
  // This process's callers queue here, and so do not poll the lock against each other.
  return queued(() => fairly(indexes.settings.paths, action));
}

/** A busy process would take the lock again the instant that it let go. So whoever is waiting holds a second one. */
function fairly<T>(paths: Paths, action: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const waitInLine = (): Promise<void> =>
      new Promise((leaveLine) => {
        const enter = (): Promise<T> => {
          leaveLine();
          return action();
        };
        withLock(paths, "verbs", enter).then(resolve, reject).finally(leaveLine);
      });
    withLock(paths, "verbs-next", waitInLine).catch(reject);
  });
}

/** Makes the changes and indexes them. */
export async function writeNotes({ indexes, caller }: Session, changes: readonly Change[]): Promise<void> {
  if (changes.length === 0) return;
  for (const { content } of changes) refuseLongFrontmatter(String(content));
  const outcomes = await applyChanges(indexes.settings, changes, { actor: caller.name });
  await indexes.refresh(changes.map(({ path }) => path));
  if (outcomes.includes("changed-meanwhile")) throw editedMeanwhile();
}

/** Journals the entries in the caller's name, and has the indexes take them in. */
export async function record({ indexes, caller }: Session, entries: readonly Happening[]): Promise<void> {
  if (entries.length === 0) return;
  await appendJournal(
    indexes.settings.paths,
    entries.map((entry) => ({ ...entry, actor: caller.name })),
  );
  await indexes.refresh([]);
}

export type Happening = Pick<NewEntry, "event" | "note" | "scope"> & Record<string, unknown>;

export function editedMeanwhile(): StillroomError {
  return new StillroomError("conflict", "A memory was being edited just then, and was left alone. Try again.");
}

/** Past the limit, frontmatter is read as text, and the note would lose its scope. */
function refuseLongFrontmatter(text: string): void {
  if (text.length < LIMITS.frontmatterChars || !text.startsWith("---") || readFrontmatter(text).block) return;
  throw new StillroomError("too_large", "The memory's metadata and tags are too large.", { field: "metadata" });
}
