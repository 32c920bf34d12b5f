import { basename, dirname } from "node:path";
import type { Change, Move } from "../archive/editor.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import type { Happening, JournalEvent } from "../notes/events.js";
import type { Fields } from "../notes/frontmatter.js";
import { withoutMuted } from "../notes/muting.js";
import { isPromoted, UNNAMED } from "../notes/note.js";
import { sha256 } from "../notes/text.js";
import { overtaking } from "../promoters/facts/overtaking.js";
import { changeFrontmatter } from "../store/edit.js";
import { lifting } from "../store/lift.js";
import type { Transaction } from "../store/transaction.js";
import { withBody } from "./correction.js";
import { refuseIfShared } from "./memory.js";
import { folderFor, freePath, nameFor, refuseLongFrontmatter } from "./memory-file.js";
import type { Session } from "./operation.js";

/** What is to change in a note. Text and fields have been screened; whatever is not named stays byte for byte. */
export interface Revision {
  note: NoteRecord;
  fields?: Fields;
  text?: string;
  tier?: "session" | "working";
  /** What the journal says of it. Default: `update`. */
  entry?: JournalEvent;
}

/** All that follows from writing one note. Nothing in it can be refused any more. */
export interface Edit {
  change: Change;
  happenings: Happening[];
  move?: Move;
}

/** Changes any number of visible notes: all of them or, if one is refused, none. */
export async function revise(tx: Transaction, session: Session, revisions: readonly Revision[]): Promise<void> {
  const edits: Edit[] = [];
  for (const revision of revisions) edits.push(await planRevision(session, revision));
  await applyEdits(tx, edits);
}

export async function applyEdits(tx: Transaction, edits: readonly Edit[]): Promise<void> {
  await tx.write(edits.map(({ change }) => change));
  await tx.record(edits.flatMap(({ happenings }) => happenings));
  await tx.move(edits.flatMap(({ move }) => move ?? []));
}

export async function planRevision(session: Session, revision: Revision): Promise<Edit> {
  const { indexes } = session;
  const { note, fields, text, tier, entry = { event: "update" } } = revision;
  refuseIfShared(session, note);
  if (!note.folderTier) {
    const message = "That note lies outside Stillroom's own folders. Edit its file, or supersede it.";
    throw new StillroomError("conflict", message, { field: "id" });
  }
  // A note with no id is known by its path, and must still be known by that once it has moved.
  const retiered = tier && tier !== note.tier ? { tier, ...(!note.id && { id: note.key }) } : {};
  const change = await changeFrontmatter(note, { ...fields, ...retiered }, "updated");
  const old = String(change.content);
  // Muted words that a correction says anew are meant.
  const isSaidAnew = (mark: string): boolean => text !== undefined && withoutMuted(text, [mark]) !== text;
  const stillMuted = note.standing.muted.filter((mark) => !isSaidAnew(mark));
  const content = text === undefined ? old : withBody(old, text, stillMuted);
  refuseLongFrontmatter(content);

  const sha = sha256(content);
  const newText = content === old ? undefined : text;
  const happenings = [
    ...lifting(indexes.metadata, note.key, ({ lines }) => lines?.some(isSaidAnew) === true),
    ...(newText === undefined ? [] : await overtaking(indexes, note, sha, newText)),
  ];
  const to = newPath(indexes, { note, tier, text: newText });
  const move = to ? { from: note.path, to, before: sha, note: note.key, scope: note.scope } : undefined;
  return { change: { ...change, content, entry }, happenings, move };
}

/** A note moves to its new tier's folder. Otherwise it keeps its name, unless `isNamedForItsWords`. */
function newPath(indexes: Indexes, { note, text, tier }: Revision): string | undefined {
  const { settings } = indexes;
  const isRenamed = text !== undefined && isNamedForItsWords(indexes, note);
  const isRetiered = tier !== undefined && tier !== note.tier && tier !== note.folderTier;
  if (!isRenamed && !isRetiered) return undefined;
  const folder = isRetiered ? folderFor(settings, note.scope, tier, note.day) : dirname(note.path);
  const former = basename(note.path, ".md");
  const name = isRenamed ? nameFor(text, text) : former.replace(/-[0-9a-f]{6}$/, "");
  if (!isRetiered && former === `${name || UNNAMED}-${note.id?.slice(-6)}`) return undefined;
  return freePath(settings, folder, name, note.id ?? note.sha);
}

/** A remembered statement's file name repeats it, and would go on showing the wrong words. No link may break for that. */
function isNamedForItsWords({ metadata }: Indexes, note: NoteRecord): boolean {
  const { id, fields, path, row } = note;
  if (isPromoted(note) || note.folderTier === "distilled" || (fields.subject ?? fields.external_id)) return false;
  return path.endsWith(`-${id?.slice(-6)}.md`) && metadata.referrers(row, "links").length === 0;
}
