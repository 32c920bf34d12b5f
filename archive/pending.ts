import { existsSync } from "node:fs";
import { open, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../notes/dates.js";
import { unlessMissing } from "../notes/errors.js";
import type { JournalEntry, NewEntry } from "../notes/events.js";
import { appendJournal, readJournal } from "../notes/journal.js";
import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { makeQueue } from "../notes/queue.js";
import { sha256 } from "../notes/text.js";
import { makeFolder, TEMPORARY_NAME } from "../notes/write.js";
import { concurrently } from "./concurrently.js";
import { readSpooled, spoolNew } from "./spool.js";

/** A change about to be made, written down first so that a crash cannot keep it out of the journal. */
export interface Intent {
  path: string;
  /** The temporary file that holds the new bytes. */
  staged?: string;
  entry: JournalEntry<"write">;
  /** What the caller wants journalled along with it. */
  companion?: NewEntry & { id: string };
}

const pendingPath = (paths: Paths): string => join(paths.spool, "pending.json");

const queued = makeQueue();

/** Runs `action` while no other Stillroom process changes a note, after journalling what a killed one left. */
export function whileEditing<T>(paths: Paths, action: () => Promise<T>): Promise<T> {
  // This process's callers queue here, and so do not poll the lock against each other.
  return queued(() =>
    withLock(paths, "edit", async () => {
      await settle(paths);
      return action();
    }),
  );
}

/** Journals the changes of a process that was killed halfway. Costs one `stat` when there are none. */
export async function finishInterrupted(paths: Paths): Promise<void> {
  if (existsSync(pendingPath(paths))) await whileEditing(paths, async () => undefined);
}

/** Writes the intents down, then runs `stage` while they are being synced, so that the two wait for the disk as one. */
export async function declareIntents(
  paths: Paths,
  intents: readonly Intent[],
  stage: () => Promise<unknown>,
): Promise<void> {
  if (!existsSync(paths.spool)) await makeFolder(paths.spool);
  const file = await open(pendingPath(paths), "w", 0o600);
  try {
    await file.writeFile(JSON.stringify({ at: Date.now(), intents }));
    await concurrently([() => file.sync(), stage], (write) => write());
  } finally {
    await file.close();
  }
}

/** Journals each intent as made or not, and clears them. `made` gives the file's new bytes, or null for a removal. */
export async function closeIntents(
  paths: Paths,
  intents: readonly Intent[],
  made: ReadonlyMap<Intent, Uint8Array | null>,
): Promise<void> {
  const entries: NewEntry[] = [];
  for (const intent of intents) {
    const { entry, companion, staged } = intent;
    // The write comes last, so finding it in the journal proves that its companion is there too.
    if (made.has(intent)) entries.push(...(companion ? [companion] : []), entry);
    else if (entry.before && (await readSpooled(paths, entry.before))) {
      // Says whose the spooled copy is, for the archive and for a purge.
      const { after: _, ...unmade } = entry;
      entries.push({ ...unmade, event: "back-off" });
    }
    if (staged && !made.has(intent)) await rm(staged, { force: true });
  }
  await concurrently([...made.values()], async (bytes) => bytes && spoolNew(paths, bytes));
  await appendJournal(paths, entries);
  await rm(pendingPath(paths));
}

async function settle(paths: Paths): Promise<void> {
  if (!existsSync(pendingPath(paths))) return;
  const { at, intents } = parsePending(await readFile(pendingPath(paths), "utf8"));
  const days = Math.ceil(Math.abs(Date.now() - at) / DAY_MS) + 1;
  const journalled = new Set([...readJournal(paths, {}, days)].flatMap(({ entries }) => entries.map(({ id }) => id)));
  const unsettled = intents.filter(({ entry }) => !journalled.has(entry.id));
  for (const intent of unsettled) if (journalled.has(intent.companion?.id ?? "")) intent.companion = undefined;
  const made = new Map<Intent, Buffer | null>();
  for (const intent of unsettled) {
    const bytes = (await unlessMissing(readFile(intent.path))) ?? null;
    if ((bytes && sha256(bytes)) === intent.entry.after) made.set(intent, bytes);
    if (intent.staged) await rm(intent.staged, { force: true });
  }
  for (const name of await readdir(paths.spool)) if (TEMPORARY_NAME.test(name)) await rm(join(paths.spool, name));
  await closeIntents(paths, unsettled, made);
}

function parsePending(text: string): { at: number; intents: Intent[] } {
  try {
    return JSON.parse(text);
  } catch {
    // Torn while it was being written, which is before any note is touched.
    return { at: Date.now(), intents: [] };
  }
}
