// Masks, in what Stillroom has already written, the secrets that today's rules find and those of that day did not.
import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import type { Cause, Change } from "../../archive/editor.js";
import { eraseFromArchive, type Kept } from "../../archive/erase.js";
import { mirror } from "../../archive/job.js";
import { scanLive } from "../../archive/live.js";
import { isJournal, livePath } from "../../archive/names.js";
import type { Archive } from "../../archive/open.js";
import { readPast } from "../../archive/past.js";
import type { Indexes } from "../../indexers/indexes.js";
import { unlessMissing } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { withoutMuted } from "../../notes/muting.js";
import { isWrittenByStillroom } from "../../notes/note.js";
import { loadRedactor } from "../../notes/redact/redact.js";
import { quietRun } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { fingerprint, sha256 } from "../../notes/text.js";
import { transact } from "../../store/transaction.js";
import { scrubDerived } from "../derived.js";
import { cleanNote } from "./clean-note.js";
import { withJobsHeld } from "./erasing.js";

export interface Cleaning {
  /** The files that hold a secret, those under `.expired/` included. */
  notes: string[];
  /** How many archived or spooled versions do. */
  versions: number;
  /** Those that were edited just then, and left alone. */
  edited: string[];
  /** False unless it was confirmed. */
  done: boolean;
}

/** Each version stays in its place in the history, with its secrets masked. It is safe to run again from any point. */
export function clean(indexes: Indexes, { confirmed }: { confirmed: boolean }, cause: Cause): Promise<Cleaning> {
  return withJobsHeld(indexes, async (archive) => {
    const changes = await findUncleanNotes(indexes.settings);
    const notes = changes.map(({ path }) => path);
    if (!confirmed) return { notes, versions: (await findUncleanVersions(archive)).length, edited: [], done: false };

    const mutes: Happening[] = [];
    for (const change of changes) mutes.push(...(await mutesFor(indexes, change)));
    const edited = await transact(indexes, cause, async (tx) => {
      await tx.record(mutes);
      return tx.tryWrite(changes);
    });
    // The journal names a spooled version by its hash, so it can be replaced only once it is in the archive.
    await mirror(archive, quietRun("clean"));
    const versions = await findUncleanVersions(archive);
    await eraseFromArchive(archive, versions, new Date());
    await scrubDerived(indexes);
    return { notes, versions: versions.length, edited: edited.map(({ path }) => path), done: true };
  });
}

export async function findUncleanNotes(settings: Settings): Promise<Change[]> {
  const changes: Change[] = [];
  for (const file of scanLive(settings).files.keys()) {
    const path = isJournal(file) ? undefined : livePath(settings, file);
    const bytes = path && (await unlessMissing(readFile(path)));
    const content = bytes && (await cleaned(settings, bytes));
    if (!path || !bytes || !content) continue;
    const { id } = readFrontmatter(content).fields;
    changes.push({
      path,
      before: sha256(bytes),
      content,
      note: typeof id === "string" ? id : undefined,
      reason: "cleaned",
    });
  }
  return changes;
}

export async function findUncleanVersions(archive: Archive): Promise<(Kept & { replacement: Buffer })[]> {
  const { histories, read } = await readPast(archive);
  const found = [];
  for (const [file, history] of histories) {
    for (const sha of new Set(history)) {
      const bytes = sha && (await read(sha));
      const text = bytes && (await cleaned(archive.settings, bytes));
      if (sha && text) found.push({ file, sha, replacement: Buffer.from(text) });
    }
  }
  return found;
}

/** Undefined if there is nothing to mask, or if a person or an agent wrote the note, whose it then is. */
async function cleaned({ redact }: Settings, bytes: Buffer): Promise<string | undefined> {
  const text = bytes.toString();
  if (!isUtf8(bytes) || !isWrittenByStillroom(readFrontmatter(text).fields)) return undefined;
  const result = cleanNote(text, await loadRedactor(redact));
  return result === text ? undefined : result;
}

/** A forgotten line is known by its fingerprint, which masking changes. It must not come back into recall for that. */
async function mutesFor({ settings, metadata }: Indexes, { path, content }: Change): Promise<Happening[]> {
  const note = metadata.byPath(path);
  if (!note?.standing.muted.length) return [];
  const linesShown = (text: string): string[] => text.slice(readFrontmatter(text).bodyStart).split(/\r?\n/);
  const before = withoutMuted(await readFile(path, "utf8"), note.standing.muted);
  const shown = new Set(linesShown(cleanNote(before, await loadRedactor(settings.redact))));
  const back = linesShown(withoutMuted(String(content), note.standing.muted)).filter((line) => !shown.has(line));
  return back.length > 0 ? [{ event: "mute", note: note.key, scope: note.scope, lines: back.map(fingerprint) }] : [];
}
