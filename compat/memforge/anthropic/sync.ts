import { z } from "zod";
import {
  byExternalId,
  EVERY_NOTE,
  eachMemory,
  fingerprint,
  isKeptFromModel,
  MAX_TEXT_CHARS,
  type Memory,
  memoriesOf,
  type NoteRecord,
  notesIn,
  notesNumbered,
  noteWithId,
  openScreen,
  perform,
  remember,
  type Session,
  settingsOf,
  sha256,
  sliceWhole,
  statusOf,
  update,
  worthOf,
} from "../../../memory/public.js";
import { contentOf, idOf } from "../rows.js";
import { WARM } from "../tiers.js";
import type { Anthropic, StoreFile } from "./client.js";

/** By a file's path in a store: its memory, and the hash of the text on each side when the two last agreed. */
export const syncedSchema = z.record(z.string(), z.object({ id: z.string(), here: z.string(), there: z.string() }));
export const strategyInput = z.enum(["anthropic-wins", "memforge-wins", "merge"]);

export type Synced = z.output<typeof syncedSchema>;
type Strategy = z.output<typeof strategyInput>;

export const PUSHED = 1000;
/** The most that a store's file may hold. */
const FILE_BYTES = 102_400;
const AT_ONCE = 8;

export const hashOf = (memory: Memory): string => sha256(contentOf(memory));

/** The warm memories that may be sent, with the highest score first. */
export async function mostImportant(session: Session, limit: number): Promise<Memory[]> {
  const memories: Memory[] = [];
  for await (const memory of eachMemory(session, notesIn(session, { where: WARM }))) {
    const isKept = isKeptFromModel(settingsOf(session), memory.project, memory.source);
    if (memory.status === "active" && !isKept && Buffer.byteLength(memory.text) <= FILE_BYTES) memories.push(memory);
  }
  return memories.sort((a, b) => worthOf(b) - worthOf(a)).slice(0, limit);
}

/** Writes the memories that have changed here, and removes the files of those that have left recall. Updates `synced`. */
export async function push(
  session: Session,
  remote: { client: Anthropic; store: string; synced: Synced },
  memories: readonly Memory[],
): Promise<void> {
  const { client, store, synced } = remote;
  const screen = await openScreen(settingsOf(session));
  const files = new Map((await client.files(store, "basic")).map((file) => [file.path, file]));
  const paths = new Map(Object.entries(synced).map(([path, { id }]) => [id, path]));
  const send = async (memory: Memory): Promise<void> => {
    const path = paths.get(memory.id) ?? `/${idOf(memory.id)}.md`;
    const file = files.get(path);
    if (file && synced[path]?.here === hashOf(memory)) return;
    const written = await client.write(store, { id: file?.id, path, content: screen.text(contentOf(memory)) });
    synced[path] = { id: memory.id, here: hashOf(memory), there: written.content_sha256 };
  };
  for (let start = 0; start < memories.length; start += AT_ONCE) {
    await Promise.all(memories.slice(start, start + AT_ONCE).map(send));
  }
  for (const [path, { id }] of Object.entries(synced)) {
    if (isLive(session, id)) continue;
    const file = files.get(path);
    if (file) await client.remove(store, file.id);
    delete synced[path];
  }
}

export function isLive(session: Session, id: string): boolean {
  const note = noteWithId(session, id);
  return note !== undefined && statusOf(note) === "active";
}

/**
 * Takes a store's files in, and returns how many memories that made or changed. What was forgotten or superseded here
 * stays so, a pinned memory keeps its text, and a file that is gone there removes nothing. Updates `synced`.
 */
export async function pull(
  session: Session,
  files: readonly StoreFile[],
  synced: Synced,
  strategy: Strategy,
): Promise<number> {
  let changed = 0;
  for (const { path, content, content_sha256: there } of files) {
    const theirs = sliceWhole(content?.trim() ?? "", MAX_TEXT_CHARS);
    const note = noteFor(session, path, synced);
    if (theirs === "" || (note ? statusOf(note) !== "active" : path in synced)) continue;
    const [ours] = await memoriesOf(session, note ? [note] : []);
    const base = synced[path];
    const text = ours
      ? chosen(strategy, contentOf(ours), theirs, { here: base?.here !== hashOf(ours), there: base?.there !== there })
      : theirs;
    let kept = ours;
    if (!ours) kept = await perform(remember, session, { text, externalId: externalIdOf(path), source: "anthropic" });
    else if (text !== contentOf(ours) && !ours.pinned) kept = await perform(update, session, { id: ours.id, text });
    if (!kept) continue;
    if (kept.sha !== ours?.sha) changed += 1;
    // With the hash of their text, a memory that still differs from it counts as changed here, and is pushed.
    const isAgreed = text === theirs && kept !== ours;
    synced[path] = { id: kept.id, here: isAgreed ? hashOf(kept) : sha256(theirs), there };
  }
  return changed;
}

const externalIdOf = (path: string): string => `anthropic-${fingerprint(path)}`;

/** The memory that a file stands for: by an earlier sync, by the id that a push named it for, or by an earlier pull. */
function noteFor(session: Session, path: string, synced: Synced): NoteRecord | undefined {
  const number = /^\/(\d{1,16})\.md$/.exec(path)?.[1];
  const [pushed] = notesNumbered(session, number ? [Number(number)] : [], EVERY_NOTE);
  return noteWithId(session, synced[path]?.id) ?? pushed ?? byExternalId(session, externalIdOf(path), EVERY_NOTE);
}

/** `merge` takes the side that changed. If both did, it keeps ours, and adds their lines that it lacks. */
function chosen(strategy: Strategy, ours: string, theirs: string, changed: { here: boolean; there: boolean }): string {
  if (strategy === "anthropic-wins") return theirs;
  if (strategy === "memforge-wins" || !changed.there) return ours;
  if (!changed.here) return theirs;
  const added = theirs.split("\n").filter((line) => !ours.includes(line.trim()));
  return sliceWhole([ours, added.join("\n")].join("\n\n").trim(), MAX_TEXT_CHARS);
}
