import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { enclosingCheckout, foldersUp, realFolder } from "./git.js";
import { readJsonLines } from "./json.js";
import { type Environment, type Paths, pathWithin } from "./paths.js";

/** A file of this name pauses memory in its folder and below, whatever it holds. */
export const PAUSE_FILE = ".stillroom-pause";
/** Notepad and TextEdit add the ending unseen, and a pause that is missed cannot be made up for. */
const PAUSE_FILES = [PAUSE_FILE, `${PAUSE_FILE}.txt`];

/** What is paused: a folder by command, a folder by the file in it, or one session. */
export interface PauseTarget {
  kind: "folder" | "file" | "session";
  /** A folder's real path, or a session's id. */
  name: string;
}

export interface Pause extends PauseTarget {
  from: string;
  /** Unset while it lasts. */
  until?: string;
}

/** A line of `pauses.jsonl`. Pauses that ended stay there, so that what was said in them is never digested. */
interface Change extends PauseTarget {
  paused: boolean;
  at: string;
}

/** Where an agent is at work. */
export interface Place {
  cwd?: string;
  sessionId?: string;
}

type State = Pick<Paths, "state">;

/** Whether memory is paused there now. Every hook calls it, so this module loads little and waits for nothing. */
export function isPaused(paths: State, place: Place): boolean {
  return pausesAt(paths, place).some(({ until }) => !until);
}

/** Every pause that covers the place or once did. It records a pause file that has come or gone since the last look. */
export function pausesAt(paths: State, { cwd, sessionId }: Place): Pause[] {
  const folders = cwd && isAbsolute(cwd) ? foldersAround(cwd) : [];
  const known = allPauses(paths);
  const changes = folders.flatMap((folder) => changeOfFile(folder, known) ?? []);
  for (const change of changes) record(paths, change);
  return (changes.length > 0 ? allPauses(paths) : known).filter(({ kind, name }) =>
    kind === "session" ? name === sessionId : folders.includes(name),
  );
}

/** Whether the moment lies in one of the pauses. An unknown moment might, so it counts. */
export function isDuring(pauses: readonly Pause[], time: Date | undefined): boolean {
  const at = time?.toISOString();
  return pauses.some(({ from, until }) => !at || (from <= at && (!until || at < until)));
}

/** Starts or ends a pause. False if it was so already. */
export function setPaused(paths: State, target: PauseTarget, paused: boolean, at: Date): boolean {
  if (Boolean(lasting(allPauses(paths), target)) === paused) return false;
  record(paths, { kind: target.kind, name: target.name, paused, at: at.toISOString() });
  return true;
}

/** The pauses that are on now. Of pause files, only those that a hook or a job has met are known. */
export function lastingPauses(paths: State): Pause[] {
  for (const { kind, name, until } of allPauses(paths)) if (kind === "file" && !until) pausesAt(paths, { cwd: name });
  return allPauses(paths).filter(({ until }) => !until);
}

/** The path of the folder's own pause file, if it has one. */
export function pauseFileIn(folder: string): string | undefined {
  return PAUSE_FILES.map((name) => join(folder, name)).find(statOf);
}

/** The session that started this process, where its agent says. */
export function sessionIdIn(env: Environment): string | undefined {
  return env.CLAUDE_CODE_SESSION_ID || env.CODEX_THREAD_ID || undefined;
}

/** Oldest first. */
function allPauses(paths: State): Pause[] {
  const pauses: Pause[] = [];
  for (const { kind, name, paused, at } of readJsonLines<Change>(logOf(paths))) {
    const current = lasting(pauses, { kind, name });
    if (paused && !current) pauses.push({ kind, name, from: at });
    if (!paused && current) current.until = at;
  }
  return pauses;
}

function lasting(pauses: readonly Pause[], { kind, name }: PauseTarget): Pause | undefined {
  return pauses.find((pause) => pause.kind === kind && pause.name === name && !pause.until);
}

/** The folder and those above it. A linked worktree also stands for the same place in the main working tree. */
function foldersAround(cwd: string): string[] {
  const folder = realFolder(cwd);
  const checkout = enclosingCheckout(folder);
  const inMain = checkout ? join(checkout.root, pathWithin(checkout.top, folder) ?? "") : folder;
  return [...new Set([...foldersUp(folder), ...foldersUp(inMain)])];
}

function changeOfFile(folder: string, known: readonly Pause[]): Change | undefined {
  const target: PauseTarget = { kind: "file", name: folder };
  const path = pauseFileIn(folder);
  const file = path ? statOf(path) : undefined;
  if (Boolean(file) === Boolean(lasting(known, target))) return undefined;
  // Deleting the file touched its folder, so the pause ended no later than the folder's last change.
  const atMs = file ? file.birthtimeMs || file.mtimeMs : statOf(folder)?.mtimeMs;
  // A folder that is gone or not mounted says nothing of its file, and stays paused.
  return atMs ? { ...target, paused: Boolean(file), at: new Date(atMs).toISOString() } : undefined;
}

function statOf(path: string): { birthtimeMs: number; mtimeMs: number } | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A transcript may name another user's folder, which cannot be looked into.
    return undefined;
  }
}

const logOf = (paths: State): string => join(paths.state, "pauses.jsonl");

function record(paths: State, change: Change): void {
  mkdirSync(dirname(logOf(paths)), { recursive: true, mode: 0o700 });
  // It starts a fresh line, in case the last writer was killed halfway through its own.
  appendFileSync(logOf(paths), `\n${JSON.stringify(change)}`, { mode: 0o600, flush: true });
}
