import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { applyChanges, type Cause } from "../../archive/editor.js";
import { readVersion } from "../../archive/versions.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isExpired, statedExpiry } from "../../indexers/liveness.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { appendJournal } from "../../notes/journal.js";
import { parseNote } from "../../notes/note.js";
import { decodeText, sha256 } from "../../notes/text.js";
import { revival } from "../revival.js";
import type { DepartedNote } from "./departed.js";
import { noteHistory } from "./history.js";
import { findDeparted, locate } from "./locate.js";

export interface BroughtBack {
  path: string;
  /** False if the note was there already, as asked for. */
  changed: boolean;
  /** What the user should know about its expiry. */
  remark?: string;
}

/**
 * Puts an expired, deleted or forgotten note back where it was and into recall. With `version`, the start of a SHA-256
 * from its history, it goes back to that version, also if it is live. Whatever it replaces is kept as a version.
 */
export async function bringBack(
  indexes: Indexes,
  { note: reference, version }: { note: string; version?: string },
  cause: Cause,
): Promise<BroughtBack> {
  const { settings, metadata } = indexes;
  const departed = reference.includes("/.expired/") ? await findDeparted(indexes, reference) : undefined;
  const note: FileRecord & Partial<DepartedNote> = departed ?? (await locate(indexes, reference));
  const { path, key, scope, expiredPath } = note;
  const present = await unlessMissing(readFile(path));
  if (present && note.name && !version) {
    throw new StillroomError("conflict", `Another note now lies at ${path}. Move it, then try again.`);
  }
  const expired = expiredPath && !version ? await readFile(expiredPath) : undefined;
  const bytes = expired ?? ((!version && present) || (await readWanted(indexes, note, version)));
  const { content, remark } = present && !version ? { content: bytes } : renewed(bytes, path, cause.now ?? new Date());
  const { forgotten } = metadata.standing(key);
  if (present?.equals(content) && !forgotten) return { path, changed: false };

  // Journalled first: were it to come last, a crash could leave a note that the next run expires again.
  const happenings: Happening[] = [{ event: "bring-back", note: key }, ...(forgotten ? revival(metadata, key) : [])];
  const entries = happenings.map((one) => ({ ...one, actor: cause.actor, ...(one.note === key && { scope }) }));
  await appendJournal(settings.paths, entries, cause.now);
  const about = { note: key, scope, reason: "brought back" };
  const before = present ? sha256(present) : null;
  const [outcome] = await applyChanges(settings, [{ ...about, path, before, content }], cause);
  if (outcome !== "done") throw new StillroomError("conflict", `${path} changed meanwhile. Try again.`);
  if (expiredPath && expired) {
    await applyChanges(settings, [{ ...about, path: expiredPath, before: sha256(expired), content: null }], cause);
  }
  await indexes.refresh([path]);
  return { path, changed: true, remark };
}

async function readWanted(indexes: Indexes, note: FileRecord, version = note.sha): Promise<Buffer> {
  const { versions } = await noteHistory(indexes, note, { diffs: false });
  const shas = new Set(versions.flatMap(({ sha }) => (sha?.startsWith(version.toLowerCase()) ? sha : [])));
  const [sha] = shas;
  if (!sha || shas.size > 1) {
    throw new StillroomError(
      "not_found",
      `No single version of ${note.file} starts with "${version}". See its history.`,
    );
  }
  const bytes = (await readVersion(indexes.settings, sha)) ?? (await unlessMissing(readFile(note.path)));
  if (bytes && sha256(bytes) === sha) return bytes;
  throw new StillroomError(
    "archive_missing",
    `That version is not in ${indexes.settings.paths.archive}. Is it mounted?`,
  );
}

/** Without an `expires` that has passed, which would send the note straight back. */
function renewed(bytes: Buffer, path: string, now: Date): { content: Buffer; remark?: string } {
  if (!isExpired({ leavesAt: statedExpiry(parseNote(decodeText(bytes), path)) }, now)) return { content: bytes };
  try {
    if (isUtf8(bytes)) {
      const content = Buffer.from(editFrontmatter(bytes.toString(), { expires: undefined }));
      return { content, remark: "Its `expires` had passed, so that line was removed." };
    }
  } catch (error) {
    if (!(error instanceof StillroomError)) throw error;
  }
  return { content: bytes, remark: "Its `expires` has passed. Edit that line, or it will expire again." };
}
