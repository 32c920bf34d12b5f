import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync } from "node:fs";
import { chmod, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileOf } from "../notes/collections.js";
import { unlessMissing } from "../notes/errors.js";
import type { JournalEvent } from "../notes/events.js";
import type { Paths } from "../notes/paths.js";
import type { Scope } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { makeFolder, syncFolder } from "../notes/write.js";
import { commitNew, commitOver, moveFile } from "./commit.js";
import { concurrently } from "./concurrently.js";
import { closeIntents, declareIntents, finishInterrupted, type Intent, whileEditing } from "./pending.js";
import { spoolOld } from "./spool.js";

interface About {
  /** The note's identity. Default: its `collection/path`. */
  note?: string;
  scope?: Scope;
  /** For the journal, so never a note's text. */
  reason?: string;
}

export interface Change extends About {
  path: string;
  /** The SHA-256 of the bytes that the plan saw. Null: the file must not exist. */
  before: string | null;
  /** Null removes the note. */
  content: string | Uint8Array | null;
  /** A further entry about the note. It is journalled if and only if the change is made, whatever crashes. */
  entry?: JournalEvent;
}

export interface Move extends About {
  from: string;
  /** Must not exist. */
  to: string;
  before: string;
}

export interface Cause {
  actor: string;
  run?: string;
  now?: Date;
}

export type Outcome = "done" | "changed-meanwhile";

/** A change whose `before` held when the file was read. */
interface Step {
  /** Each file that it changes, and what that file then holds. */
  effects: [Intent, Uint8Array | null][];
  stage(): Promise<unknown>;
  commit(): boolean;
}

/** Other writers get a turn between batches. */
const BATCH = 500;

/**
 * The one way to write, rewrite or remove a note. Old and new bytes go to the spool, and each change is journalled as
 * `write`, also if the process is killed halfway. A file that no longer holds `before` is left alone. Everything is on
 * disk when this resolves, and nothing waits on the archive. Give one change for each path.
 */
export function applyChanges(settings: Settings, changes: readonly Change[], cause: Cause): Promise<Outcome[]> {
  return inBatches(settings, changes, (change) => planChange(settings, change, cause));
}

/** Renames notes, with the promises of `applyChanges`. Each is journalled as a new file and a removed one. */
export function moveNotes(settings: Settings, moves: readonly Move[], cause: Cause): Promise<Outcome[]> {
  return inBatches(settings, moves, (move) => planMove(settings, move, cause));
}

async function inBatches<T>(
  { paths }: Settings,
  items: readonly T[],
  plan: (item: T) => Promise<Step | Outcome>,
): Promise<Outcome[]> {
  await finishInterrupted(paths);
  const outcomes: Outcome[] = [];
  for (let start = 0; start < items.length; start += BATCH) {
    await whileEditing(paths, async () => {
      const planned = await concurrently(items.slice(start, start + BATCH), plan);
      const done = await take(
        paths,
        planned.filter((step) => typeof step !== "string"),
      );
      const outcomeOf = (step: Step): Outcome => (done.has(step) ? "done" : "changed-meanwhile");
      outcomes.push(...planned.map((step) => (typeof step === "string" ? step : outcomeOf(step))));
    });
  }
  return outcomes;
}

/** Returns the steps that went through. However many there are, it waits for the disk only a few times in a row. */
async function take(paths: Paths, steps: readonly Step[]): Promise<Set<Step>> {
  if (steps.length === 0) return new Set();
  const intents = steps.flatMap(({ effects }) => effects.map(([intent]) => intent));
  const folders = [...new Set(intents.map(({ path }) => dirname(path)))];
  for (const folder of folders) if (!existsSync(folder)) await makeFolder(folder);
  await declareIntents(paths, intents, () => concurrently(steps, (step) => step.stage()));
  const done = steps.filter((step) => step.commit());
  await concurrently(folders, syncFolder);
  await closeIntents(paths, intents, new Map(done.flatMap(({ effects }) => effects)));
  return new Set(done);
}

async function planChange(settings: Settings, change: Change, cause: Cause): Promise<Step | Outcome> {
  const { path, before, content } = change;
  const old = await unlessMissing(readFile(path));
  if ((old ? sha256(old) : null) !== before) return "changed-meanwhile";
  const bytes = content === null ? null : Buffer.from(content);
  const after = bytes && sha256(bytes);
  if (after === before) return "done";
  const intent = intend(settings, { ...change, after }, cause);
  const { time, actor, run, note, scope } = intent.entry;
  intent.companion = change.entry && { ...change.entry, id: randomUUID(), time, actor, run, note, scope };
  const keepOld = async (): Promise<unknown> => old && spoolOld(settings.paths, old);
  if (!bytes) {
    return {
      effects: [[intent, null]],
      stage: keepOld,
      commit: () => old !== undefined && commitOver(path, old, () => rmSync(path)),
    };
  }
  // A note that is a link is rewritten where it really lies, and stays a link.
  const target = old ? await realpath(path) : path;
  const staged = stagedBeside(target);
  async function stageNew(): Promise<void> {
    await writeFile(staged, bytes ?? "", { flag: "wx", mode: 0o600, flush: true });
    if (old) await chmod(staged, (await stat(target)).mode);
  }
  return {
    effects: [[{ ...intent, path: target, staged }, bytes]],
    stage: () => concurrently([keepOld, stageNew], (write) => write()),
    commit: () => (old ? commitOver(target, old, () => renameSync(staged, target)) : commitNew(staged, target)),
  };
}

async function planMove(settings: Settings, move: Move, cause: Cause): Promise<Step | Outcome> {
  const { from, to, before } = move;
  const bytes = await unlessMissing(readFile(from));
  if (!bytes || sha256(bytes) !== before) return "changed-meanwhile";
  const note = move.note ?? fileOf(settings.collections, from);
  if (existsSync(to)) {
    // A move between two file systems that was killed has left its copy, and only the removal is still to do.
    const isCopied = (await realpath(from)) !== (await realpath(to)) && (await readFile(to)).equals(bytes);
    return isCopied ? planChange(settings, { ...move, note, path: from, content: null }, cause) : "changed-meanwhile";
  }
  const staged = stagedBeside(to);
  return {
    effects: [
      [{ ...intend(settings, { ...move, note, path: to, before: null, after: before }, cause), staged }, bytes],
      [intend(settings, { ...move, note, path: from, after: null }, cause), null],
    ],
    stage: () => spoolOld(settings.paths, bytes),
    commit() {
      if (existsSync(to)) return false;
      let moved = false;
      const held = commitOver(from, bytes, () => {
        moveFile(from, to, staged);
        moved = true;
      });
      if (moved && !held) rmSync(to);
      return held;
    },
  };
}

function stagedBeside(path: string): string {
  return join(dirname(path), `.stillroom-${randomBytes(8).toString("hex")}.tmp`);
}

function intend(
  settings: Settings,
  change: About & { path: string; before: string | null; after: string | null },
  { actor, run, now = new Date() }: Cause,
): Intent {
  const { path, before, after, scope, reason } = change;
  const file = fileOf(settings.collections, path) ?? path;
  const stamp = { id: randomUUID(), time: now.toISOString() };
  const note = change.note ?? file;
  return { path, entry: { ...stamp, event: "write", actor, run, note, scope, file, before, after, reason } };
}
