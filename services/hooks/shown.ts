import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../../notes/paths.js";

/** A session that has been shown this many lines has had enough. */
const MAX_LINES = 2000;
const MAX_SESSIONS = 200;
/** A session can be resumed for as long as its agent keeps the transcript. */
const KEPT_MS = 30 * 86_400_000;

const hash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);
const folderOf = (paths: Paths): string => join(paths.state, "hooks", "shown");

const LABEL = /^\W*(?:User|Agent|The user \w+|Decided|Outcome|Left open)(?: \(.*?\))?: /;
const ASIDES = /\[[^\]]*\](?:\([^)]*\))?| \(on: .*\)$/g;

/** A line is the same whatever marks it, labels it or cites it. */
function markOf(line: string): string {
  return hash(
    line
      .replace(LABEL, "")
      .replace(ASIDES, "")
      .replace(/[^\p{L}\p{N}]/gu, "")
      .toLowerCase(),
  );
}

/** The lines that one session has been shown, and the ids of its rules, kept as hashes. */
export interface Shown {
  isFull: boolean;
  has(line: string): boolean;
  add(lines: readonly string[]): void;
}

export function shownTo(paths: Paths, sessionId = ""): Shown {
  const file = join(folderOf(paths), hash(sessionId));
  const isKept = sessionId !== "" && statSync(file, { throwIfNoEntry: false });
  const marks = new Set(isKept ? readFileSync(file, "utf8").split("\n") : []);
  return {
    isFull: marks.size >= MAX_LINES,
    has: (line) => marks.has(markOf(line)),
    add(lines) {
      const fresh = lines.map(markOf).filter((mark) => !marks.has(mark));
      if (!sessionId || fresh.length === 0 || marks.size >= MAX_LINES) return;
      mkdirSync(folderOf(paths), { recursive: true, mode: 0o700 });
      appendFileSync(file, `${fresh.join("\n")}\n`, { mode: 0o600 });
      for (const mark of fresh) marks.add(mark);
    },
  };
}

/** Keeps the record of only the latest sessions. */
export function forgetOldSessions(paths: Paths): void {
  const folder = folderOf(paths);
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  const files = names.map((name) => ({
    name,
    ms: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  }));
  for (const [place, { name, ms }] of files.sort((a, b) => b.ms - a.ms).entries()) {
    if (place >= MAX_SESSIONS || ms < Date.now() - KEPT_MS) rmSync(join(folder, name), { force: true });
  }
}
