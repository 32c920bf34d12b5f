import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { HookCall } from "./call.js";
import type { MomentRequest } from "./request.js";

/** Work that loads too much for a hook, and so is done by a process that ends with it. */
export type BackgroundTask =
  /** With no `transcripts`, all that changed are digested. `marker` is removed when they can be recalled. */
  | { task: "digest"; transcripts?: string[]; marker: string }
  | { task: "deliver" }
  /** Sends each better answer to the hook as a message. */
  | { task: "moment"; request: MomentRequest };

export function startTask(
  { env }: HookCall,
  task: BackgroundTask,
  options: SpawnOptions = { detached: true, stdio: "ignore" },
): ChildProcess {
  const script = createRequire(import.meta.url).resolve("#dist/services/hooks/background-main.js");
  return spawn(process.execPath, [script, JSON.stringify(task)], { ...options, env, windowsHide: true });
}
