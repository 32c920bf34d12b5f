import { readFile, utimes } from "node:fs/promises";
import { mayChange } from "../../access/caller.js";
import type { Change } from "../../archive/editor.js";
import { fileOf } from "../../notes/collections.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import type { Happening, JournalEvent } from "../../notes/events.js";
import { refuseIfTooLarge } from "../../notes/note.js";
import { redact } from "../../notes/redact/redact.js";
import { sha256 } from "../../notes/text.js";
import type { Transaction } from "../../store/transaction.js";
import type { Session } from "../operation.js";
import type { NoteLine } from "./line.js";
import { place } from "./place.js";

export interface Planned {
  line: NoteLine;
  change: Change;
  /** `kept`: another version is there, or the note was forgotten or purged here. */
  outcome: "imported" | "unchanged" | "kept";
}

/** Each is a line of the journal, and rank stops moving long before this. */
const MAX_EVENTS = 100;

/** Decides what becomes of one line, and writes nothing. */
export async function planNote(
  session: Session,
  line: NoteLine,
  overwrite: boolean,
  purgedShas: ReadonlySet<string>,
): Promise<Planned> {
  const { settings, metadata } = session.indexes;
  refuseIfTooLarge(Buffer.byteLength(line.text));
  const redacted = await redact(line.text, settings.redact);
  const { path, text: content, id, scope } = place(session, { ...line, text: redacted.text });
  const note = id ?? fileOf(settings.collections, path)?.normalize("NFC") ?? path;
  const old = await unlessMissing(readFile(path));
  const change = { path, before: old ? sha256(old) : null, content, note, scope, reason: "imported" };
  if (old && [line.text, content].includes(old.toString())) return { line, change, outcome: "unchanged" };
  const isPurged =
    [line.text, content].some((text) => purgedShas.has(sha256(text))) ||
    (!old && metadata.events({ note, event: "purge", limit: 1 }).length > 0);
  if ((old && !overwrite) || isPurged || metadata.standing(note).forgotten) return { line, change, outcome: "kept" };
  if (![scope, metadata.byPath(path)?.scope ?? scope].every((one) => mayChange(session.caller, one)))
    throw new StillroomError("forbidden", "this token may not change that note");
  return { line, change, outcome: "imported" };
}

/** Returns how many it wrote: all but any whose file changed meanwhile. */
export async function writePlanned(tx: Transaction, plans: readonly Planned[]): Promise<number> {
  const { metadata } = tx.indexes;
  const left = new Set(await tx.tryWrite(plans.map(({ change }) => change)));
  const written = plans.filter(({ change }) => !left.has(change));
  const entries: Happening[] = [];
  for (const { line, change } of written) {
    // A note that states no date is dated by its file.
    if (line.modified) await utimes(change.path, new Date(), new Date(line.modified));
    const [had, has] = [metadata.standing(change.note ?? ""), line.standing];
    const about = { note: change.note, scope: change.scope, ...(has?.lastUsed && { time: has.lastUsed }) };
    const repeated = (count: "up" | "down" | "uses", entry: JournalEvent): Happening[] =>
      Array.from({ length: Math.min(MAX_EVENTS, has?.[count] ?? 0) - had[count] }, () => ({ ...about, ...entry }));
    entries.push(
      ...repeated("up", { event: "feedback", value: "up" }),
      ...repeated("down", { event: "feedback", value: "down" }),
      ...repeated("uses", { event: "use" }),
    );
  }
  await tx.record(entries);
  // Their times changed after they were indexed.
  await tx.indexes.refresh(written.map(({ change }) => change.path));
  return written.length;
}
