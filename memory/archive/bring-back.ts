import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { readVersion } from "../../archive/versions.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isExpired, statedExpiry } from "../../indexers/liveness.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { parseNote } from "../../notes/note.js";
import { decodeText, sha256 } from "../../notes/text.js";
import { overtaking } from "../../promoters/facts/overtaking.js";
import { revival } from "../../store/lift.js";
import type { Transaction } from "../../store/transaction.js";
import type { DepartedNote } from "./departed.js";

interface BroughtBack {
  path: string;
  /** False if the note was there already, as asked for. */
  changed: boolean;
  /** What the user should know about its expiry. */
  remark?: string;
}

/**
 * Puts an expired, deleted or forgotten note back where it was and into recall. With `version`, a SHA-256
 * from its history, it goes back to that version, also if it is live. Whatever it replaces is kept as a version.
 */
export async function putBack(
  tx: Transaction,
  note: FileRecord & Partial<DepartedNote>,
  version?: string,
): Promise<BroughtBack> {
  const { indexes, cause } = tx;
  const { metadata } = indexes;
  const { path, key, scope, expiredPath } = note;
  const present = await unlessMissing(readFile(path));
  if (present && note.name) {
    throw new StillroomError("conflict", `Another note now lies at ${path}. Move it, then try again.`);
  }
  const expired = expiredPath && !version ? await readFile(expiredPath) : undefined;
  const bytes = expired ?? ((!version && present) || (await readWanted(indexes, note, version)));
  const { content, remark } = present && !version ? { content: bytes } : renewed(bytes, path, cause.now ?? new Date());
  const { forgotten } = metadata.standing(key);
  if (present?.equals(content) && !forgotten) return { path, changed: false };

  // Journalled first: were it to come last, a crash could leave a note that the next run expires again.
  await tx.record([{ event: "bring-back", note: key, scope }, ...(forgotten ? revival(metadata, key) : [])]);
  const about = { note: key, scope, reason: "brought back" };
  const replaced = metadata.byPath(path);
  const echoes = replaced ? await overtaking(indexes, replaced, sha256(content), decodeText(content)) : [];
  await tx.write([{ ...about, path, before: present ? sha256(present) : null, content }]);
  await tx.record(echoes);
  if (expiredPath && expired)
    await tx.tryWrite([{ ...about, path: expiredPath, before: sha256(expired), content: null }]);
  return { path, changed: true, remark };
}

async function readWanted(indexes: Indexes, note: FileRecord, sha = note.sha): Promise<Buffer> {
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
