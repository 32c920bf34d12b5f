import { readFile } from "node:fs/promises";
import { createPatch, OMIT_HEADERS } from "diff";
import { versionsOf } from "../../archive/history.js";
import { withoutRepeats } from "../../archive/unarchived.js";
import { readVersions } from "../../archive/versions.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { withoutMuted } from "../../notes/muting.js";
import { decodeText, sha256 } from "../../notes/text.js";
import { namesOf } from "./locate.js";

export interface NoteVersion {
  /** When Stillroom wrote it, or first saw it. */
  time: string;
  /** Null: the note was gone. */
  sha: string | null;
  /** Who wrote it, if that was through Stillroom. */
  actor?: string;
  /** From the version before, as the hunks of a unified diff. Absent if either could not be read. */
  diff?: string;
}

const DIFF_TIMEOUT_MS = 500;

/** Oldest first, from local state alone. */
export async function noteHistory(indexes: Indexes, note: FileRecord): Promise<NoteVersion[]> {
  const { path, file } = note;
  const byName = await versionsOf(indexes.settings, namesOf(indexes, note));
  // A former name ends when the note is renamed, which is no change to the note.
  const known = byName.flatMap((list, index) => list.filter(({ sha }) => sha || index === byName.length - 1));
  const live = await unlessMissing(readFile(path));
  const present = live ? { file, time: note.modifiedAt, sha: sha256(live) } : undefined;
  const last = present ? [present] : [{ file, time: new Date().toISOString(), sha: null }];
  return withoutRepeats([...known, ...last]).map(({ time, sha, actor }) => ({ time, sha, actor }));
}

/** Differences need the archive's mount, and give up on a hung one. */
export async function withDiffs(
  { settings, metadata }: Indexes,
  note: FileRecord,
  history: readonly NoteVersion[],
): Promise<{ versions: NoteVersion[]; degraded: string[] }> {
  const degraded: string[] = [];
  const shas = history.flatMap(({ sha }) => sha ?? []);
  const live = await unlessMissing(readFile(note.path));
  const { muted } = metadata.standing(note.key);
  const contents = await readVersions(settings, shas).catch((error) => {
    if (!(error instanceof StillroomError)) throw error;
    degraded.push(error.message);
    return new Map<string, Buffer>();
  });
  if (live) contents.set(sha256(live), live);
  const unread = shas.filter((sha) => !contents.has(sha)).length;
  if (unread > 0) degraded.push(`${unread} of its versions could not be read. Is the archive mounted?`);

  let before: string | undefined = "";
  const versions = history.map((version) => {
    if (!version.sha) return version;
    const bytes = contents.get(version.sha);
    const [old, text] = [before, bytes && withoutMuted(decodeText(bytes), muted)];
    before = text;
    return old === undefined || text === undefined ? version : { ...version, diff: differences(old, text) };
  });
  return { versions, degraded };
}

/** The hunks of a unified diff, with this many lines around each change. */
export function differences(before: string, after: string, context = 2): string {
  const options = { context, timeout: DIFF_TIMEOUT_MS, headerOptions: OMIT_HEADERS };
  const hunks = createPatch("", before, after, undefined, undefined, options);
  return hunks ?? "The two versions differ too much to compare.\n";
}
