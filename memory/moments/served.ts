import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DAY_MS } from "../../notes/dates.js";
import { parseJson } from "../../notes/json.js";
import type { Paths } from "../../notes/paths.js";
import { scopeSchema } from "../../notes/scope.js";
import { sha256 } from "../../notes/text.js";
import { writeDurably } from "../../notes/write.js";

export const EVENTS = ["session-start", "subagent-start", "prompt", "before-tool", "after-failure"] as const;

const servedItemSchema = z.object({
  note: z.string(),
  /** The fingerprints of the lines that were quoted, where that was not the note's whole statement. */
  lines: z.array(z.string()).optional(),
  /** Only its title was given, so it may still be served in full. */
  isTitle: z.boolean().optional(),
  /** The fingerprint of the file, command or error that set it off. */
  trigger: z.string().optional(),
  why: z.string(),
});

const servingSchema = z.object({
  time: z.string(),
  sessionId: z.string(),
  scope: scopeSchema,
  event: z.enum(EVENTS),
  /** The agent had lost what came before, as it does when its context is compacted. */
  startsAfresh: z.boolean().optional(),
  chars: z.int(),
  items: z.array(servedItemSchema),
});

export type ServedItem = z.output<typeof servedItemSchema>;

/** What a session was given at one moment. It names notes and lines, and holds neither their text nor the prompt. */
export type Serving = z.output<typeof servingSchema>;

const MAX_SESSIONS = 1000;
/** A session can be resumed for as long as its agent keeps the transcript. */
const KEPT_MS = 30 * DAY_MS;

const folderOf = (paths: Paths): string => join(paths.state, "hooks", "served");
const fileOf = (paths: Paths, sessionId: string): string =>
  join(folderOf(paths), `${sha256(sessionId).slice(0, 16)}.jsonl`);

export function recordServing(paths: Paths, serving: Serving): void {
  mkdirSync(folderOf(paths), { recursive: true, mode: 0o700 });
  appendFileSync(fileOf(paths, serving.sessionId), `${JSON.stringify(serving)}\n`, { mode: 0o600 });
}

/** Oldest first. */
export function servingsTo(paths: Paths, sessionId: string): Serving[] {
  return readServings(fileOf(paths, sessionId));
}

/** The servings of each session, the session that was served last coming first. */
export function* latestServings(paths: Paths): Generator<Serving[]> {
  for (const { path } of filesNewestFirst(paths)) yield readServings(path);
}

export function dropOldServings(paths: Paths): void {
  for (const [place, { path, savedMs }] of filesNewestFirst(paths).entries()) {
    if (place >= MAX_SESSIONS || savedMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
}

/** Takes the notes that are gone out of every session's record. */
export async function dropServedItems(paths: Paths, isGone: (key: string) => boolean): Promise<void> {
  for (const { path } of filesNewestFirst(paths)) {
    const servings = readServings(path);
    if (!servings.some(({ items }) => items.some(({ note }) => isGone(note)))) continue;
    const kept = servings.map((serving) => ({ ...serving, items: serving.items.filter(({ note }) => !isGone(note)) }));
    const { atime, mtime } = statSync(path);
    await writeDurably(path, kept.map((serving) => `${JSON.stringify(serving)}\n`).join(""));
    // Sessions are ordered by this time.
    utimesSync(path, atime, mtime);
  }
}

function readServings(path: string): Serving[] {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.flatMap((line) => servingSchema.safeParse(parseJson(line)).data ?? []);
}

function filesNewestFirst(paths: Paths): { path: string; savedMs: number }[] {
  const folder = folderOf(paths);
  const files = (existsSync(folder) ? readdirSync(folder) : []).map((name) => {
    const path = join(folder, name);
    return { path, savedMs: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
  });
  return files.sort((a, b) => b.savedMs - a.savedMs);
}
