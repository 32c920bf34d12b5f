import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Paths } from "../../notes/paths.js";
import type { Firing, Reply } from "./call.js";

/** Work that loads too much for a hook, and so is done by a process that ends with it. */
export type Errand =
  /** `marker` is removed when the digest can be recalled. */
  | { task: "digest"; transcript?: string; marker: string }
  | { task: "deliver" }
  /** Sends each better answer to the hook as a message. */
  | { task: "resume"; input: object };

/** A marker older than this was left by a process that was killed. */
const STALE_MS = 10_000;

const markersOf = (paths: Paths): string => join(paths.state, "hooks", "digesting");

export function startErrand(
  { env }: Firing,
  errand: Errand,
  options: SpawnOptions = { detached: true, stdio: "ignore" },
): ChildProcess {
  const script = createRequire(import.meta.url).resolve("#dist/services/hooks/errand.js");
  return spawn(process.execPath, [script, JSON.stringify(errand)], { ...options, env, windowsHide: true });
}

/** Has the session digested, and does not wait for it. Where the agent names no transcript, all that changed are. */
export function digestNow(firing: Firing): Reply {
  const marker = join(markersOf(firing.paths), `${Date.now()}-${process.pid}`);
  mkdirSync(markersOf(firing.paths), { recursive: true, mode: 0o700 });
  writeFileSync(marker, "", { mode: 0o600 });
  startErrand(firing, { task: "digest", transcript: firing.transcript, marker });
  return {};
}

/** Waits for the digests that other hooks have just begun: a session may start the instant that the last one ends. */
export async function untilDigested(paths: Paths, waitMs: number): Promise<void> {
  const folder = markersOf(paths);
  const until = Date.now() + waitMs;
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (Number.parseInt(name, 10) < Date.now() - STALE_MS) rmSync(join(folder, name), { force: true });
    while (existsSync(join(folder, name)) && Date.now() < until) await sleep(10);
  }
}
