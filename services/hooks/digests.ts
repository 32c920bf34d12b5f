import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Paths } from "../../notes/paths.js";
import { startTask } from "./background.js";
import type { HookCall } from "./call.js";

/** A marker older than this was left by a process that was killed. */
const STALE_MS = 10_000;

/** A marker for each digest that is being made. */
const digestingOf = (paths: Paths): string => join(paths.state, "hooks", "digesting");
/** A marker for each transcript that has had a turn since its last digest. It holds the transcript's path. */
const waitingOf = (paths: Paths): string => join(paths.state, "hooks", "waiting");

const waitingMarker = (paths: Paths, transcript: string): string =>
  join(waitingOf(paths), createHash("sha256").update(transcript).digest("hex").slice(0, 16));

/** Has the session digested, and does not wait for it. Where the agent names no transcript, all that changed are. */
export function digestNow(call: HookCall): void {
  const { transcript } = call.input;
  if (transcript) rmSync(waitingMarker(call.paths, transcript), { force: true });
  startDigest(call, transcript ? [transcript] : undefined);
}

/**
 * Leaves the session for the next one to digest as it starts. An agent may report a session's end a minute late, and a
 * digest after every turn would cost a process and new vectors each time.
 */
export function digestLater({ paths, input: { transcript } }: HookCall): void {
  if (transcript) mark(waitingMarker(paths, transcript), transcript);
}

/** Starts on the sessions that `digestLater` left. */
export function digestWaiting(call: HookCall): void {
  const transcripts = markersIn(waitingOf(call.paths)).flatMap(({ path }) => {
    try {
      const transcript = readFileSync(path, "utf8");
      rmSync(path);
      return transcript;
    } catch {
      // A session that starts at the same instant has taken it.
      return [];
    }
  });
  if (transcripts.length > 0) startDigest(call, transcripts);
}

/** Waits for the digests that hooks have just begun: a session may start the instant that the last one ends. */
export async function untilDigested(paths: Paths, waitMs: number): Promise<void> {
  const until = Date.now() + waitMs;
  for (const { name, path } of markersIn(digestingOf(paths))) {
    if (Number.parseInt(name, 10) < Date.now() - STALE_MS) rmSync(path, { force: true });
    while (existsSync(path) && Date.now() < until) await sleep(10);
  }
}

function startDigest(call: HookCall, transcripts: string[] | undefined): void {
  const marker = join(digestingOf(call.paths), `${Date.now()}-${process.pid}`);
  mark(marker, "");
  startTask(call, { task: "digest", transcripts, marker });
}

/** Not synced: the scheduled job digests whatever a lost marker leaves. */
function mark(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}

function markersIn(folder: string): { name: string; path: string }[] {
  return (existsSync(folder) ? readdirSync(folder) : []).map((name) => ({ name, path: join(folder, name) }));
}
