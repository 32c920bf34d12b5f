import { basename, dirname } from "node:path";
import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import { type Change, type Move, moveNotes } from "../archive/editor.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import type { Happening } from "../notes/events.js";
import { type Fields, readFrontmatter } from "../notes/frontmatter.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { changeFrontmatter } from "../store/edit.js";
import { editedMeanwhile } from "../store/transaction.js";
import { addressInput, bodyOf, memoryOf, memorySchema, noteAt, refuseIfShared } from "./memory.js";
import { detailsInput, fieldsOf, folderFor, freePath, memoryTierInput, textInput } from "./memory-file.js";
import { defineOperation, type Session } from "./operation.js";
import { echoesBelow } from "./provenance.js";
import { openScreen } from "./screen.js";
import { inTurn, record, writeNotes } from "./writing.js";

/** What is to change in a note. Text and fields have been screened; whatever is not named stays byte for byte. */
export interface Revision {
  note: NoteRecord;
  fields?: Fields;
  text?: string;
  tier?: "session" | "working";
  /** What the journal says of it. */
  entry?: Change["entry"];
}

export const update = defineOperation({
  summary: "Correct a memory's text, pin it, or change its tier or details. What is not given stays as it is.",
  access: "write",
  input: addressInput.extend({
    text: textInput.optional(),
    tier: memoryTierInput.optional(),
    ...detailsInput.shape,
    ifSha: z.string().max(64).optional().describe("Refuse with `conflict` unless the file still has this SHA-256."),
  }),
  output: memorySchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const screen = await openScreen(session.indexes.settings);
    const [text, fields] = [input.text && screen.text(input.text), fieldsOf(input, screen)];
    return inTurn(session, async () => {
      const note = await noteAt(session, input);
      if (input.ifSha !== undefined && input.ifSha !== note.sha) {
        throw new StillroomError("conflict", "The memory has changed since it was read.", { field: "ifSha" });
      }
      await revise(session, [{ note, text, fields, tier: input.tier }]);
      return memoryOf(session, session.indexes.metadata.byKey(note.key) ?? note);
    });
  },
});

/** Changes any number of visible notes at once. Call it `inTurn`. */
export async function revise(session: Session, revisions: readonly Revision[]): Promise<void> {
  const { indexes, caller } = session;
  const changes: Change[] = [];
  const moves: Move[] = [];
  const mutes: Happening[] = [];
  for (const revision of revisions) {
    const { note } = revision;
    refuseIfShared(session, note);
    const { change, isReworded } = await changeFor(revision);
    changes.push(change);
    const to = newPath(indexes.settings, revision, isReworded);
    if (to)
      moves.push({ from: note.path, to, before: sha256(change.content ?? ""), note: note.key, scope: note.scope });
    // A distilled page would go on giving the old wording until the next one is made.
    for (const { note: page, lines } of isReworded ? await echoesBelow(indexes, note) : []) {
      if (lines.length > 0) mutes.push({ event: "mute", note: page.key, scope: page.scope, lines });
    }
  }
  await writeNotes(session, changes);
  await record(session, mutes);
  if (moves.length === 0) return;
  const outcomes = await moveNotes(indexes.settings, moves, { actor: caller.name });
  await indexes.refresh(moves.flatMap(({ from, to }) => [from, to]));
  if (outcomes.includes("changed-meanwhile")) throw editedMeanwhile();
}

async function changeFor({
  note,
  fields,
  text,
  tier,
  entry = { event: "update" },
}: Revision): Promise<{ change: Change; isReworded: boolean }> {
  if (!note.folderTier) {
    const message = "That note lies outside Stillroom's own folders. Edit its file, or supersede it.";
    throw new StillroomError("conflict", message, { field: "id" });
  }
  // A note with no id is known by its path, and must still be known by that once it has moved.
  const retiered = tier && tier !== note.tier ? { tier, ...(!note.id && { id: note.key }) } : {};
  const change = await changeFrontmatter(note, { ...fields, ...retiered }, "updated");
  const old = String(change.content);
  if (text === undefined || text === bodyOf(old).replaceAll("\r\n", "\n")) {
    return { change: { ...change, entry }, isReworded: false };
  }
  // Text that opens with a fence must not become the frontmatter of a note that has none.
  const head = old.slice(0, readFrontmatter(old).bodyStart).replace(/(?<=[^\n])$/, "\n") || "---\n---\n";
  const body = `${text}\n`.replaceAll("\n", head.includes("\r\n") ? "\r\n" : "\n");
  return { change: { ...change, content: head + body, entry }, isReworded: true };
}

/** A note moves to its new tier's folder. One that was named for its old words is renamed, or they would still find it. */
function newPath(settings: Settings, { note, text, tier }: Revision, isReworded: boolean): string | undefined {
  const name = note.fields.subject ?? note.fields.external_id;
  const isRenamed = isReworded && name === undefined && note.path.endsWith(`-${note.id?.slice(-6)}.md`);
  const isRetiered = tier !== undefined && tier !== note.tier && tier !== note.folderTier;
  if (!isRenamed && !isRetiered) return undefined;
  const folder = isRetiered ? folderFor(settings, note.scope, tier, note.day) : dirname(note.path);
  // An untitled note's title is its first line, which may change while a name given for its key does not.
  const former = note.isTitled ? note.title : basename(note.path, ".md");
  const words = isRenamed && text ? text : former.replace(/-[0-9a-f]{6}$/, "");
  return freePath(settings, folder, words, note.id ?? note.sha);
}
