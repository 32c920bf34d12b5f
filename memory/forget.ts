import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import type { Happening } from "../notes/events.js";
import { isPromoted } from "../notes/note.js";
import { echoesBelow } from "../promoters/facts/overtaking.js";
import { revival } from "../store/lift.js";
import type { Transaction } from "../store/transaction.js";
import { addressInput, EVERY_NOTE, isVisible, memoryOf, memorySchema, noteAt, refuseIfShared } from "./memory.js";
import { defineOperation, type Session } from "./operation.js";
import { echoesAbove } from "./provenance.js";
import { transactAs } from "./writing.js";

// Forgetting is a tombstone in the journal, and the file stays. That is how a job knows the fact when it meets it
// again, and why what the note superseded stays retired. `stillroom archive purge` erases.

export const forget = defineOperation({
  summary: "Take a memory out of recall for good, with the digest and distilled lines that repeat it.",
  access: "write",
  input: addressInput,
  output: z.object({
    id: z.string(),
    path: z.string(),
    forgotten: z.array(z.string()).describe("It and the notes that rested on it. Empty if it already was."),
  }),
  run(outer, input) {
    const session = narrowedToWrite(outer, input);
    return transactAs(session, async (tx) => {
      const note = await noteAt(session, input, EVERY_NOTE);
      const forgotten = (await forgetNotes(tx, session, [note])).filter((one) => isVisible(session, one));
      return { id: note.key, path: note.path, forgotten: forgotten.map(({ key }) => key) };
    });
  },
});

export const revive = defineOperation({
  summary: "Bring a forgotten memory back into recall, with all that was forgotten along with it.",
  access: "write",
  input: addressInput,
  output: memorySchema,
  run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const { metadata } = session.indexes;
    return transactAs(session, async (tx) => {
      const note = await noteAt(session, input, EVERY_NOTE);
      refuseIfShared(session, note);
      if (note.standing.forgotten) await tx.record(revival(metadata, note.key));
      return memoryOf(session, metadata.byKey(note.key) ?? note);
    });
  },
});

/** Forgets any number of visible notes, and returns all that left recall. */
export async function forgetNotes(
  tx: Transaction,
  session: Session,
  notes: readonly NoteRecord[],
): Promise<NoteRecord[]> {
  const { indexes } = session;
  const { metadata } = indexes;
  for (const note of notes) refuseIfShared(session, note);
  const leaving = new Map(notes.filter(({ standing }) => !standing.forgotten).map((note) => [note.key, note]));
  const entries: Happening[] = [];
  for (const first of [...leaving.values()]) {
    const because = first.key;
    const orphans = orphansOf(metadata, first.row, ({ key }) => leaving.has(key));
    const along: Happening[] = orphans.map(({ key, scope }) => ({ event: "forget", note: key, scope, because }));
    for (const note of [first, ...orphans]) {
      leaving.set(note.key, note);
      for (const echo of [...(await echoesBelow(indexes, note)), ...(await echoesAbove(indexes, note))]) {
        const { key, scope } = echo.note;
        if (echo.lines.length > 0) along.push({ event: "mute", note: key, scope, lines: echo.lines, because });
      }
    }
    // Its own tombstone comes last, so that a try that was cut short is made again in full.
    entries.push(...along, { event: "forget", note: because, scope: first.scope, because, along: keysOf(along) });
  }
  await tx.record(entries);
  return [...leaving.values()];
}

/**
 * The notes promoted from this one that have no source left, once those that are leaving have gone. A lesson that was
 * joined from several has words of each, so it goes with any.
 */
export function orphansOf(
  metadata: MetadataIndex,
  row: number,
  isLeaving: (note: NoteRecord) => boolean,
): NoteRecord[] {
  const hasLeft = (note: NoteRecord): boolean => note.standing.forgotten || isLeaving(note);
  const isOrphan = (note: NoteRecord): boolean =>
    "joined" in note.fields || metadata.targets(note.row, "promoted_from").every(hasLeft);
  return metadata
    .referrers(row, "promoted_from")
    .filter((note) => isPromoted(note) && !hasLeft(note) && isOrphan(note));
}

function keysOf(entries: readonly Happening[]): string[] {
  return [...new Set(entries.flatMap(({ note }) => note ?? []))];
}
