import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { codeOf } from "../../notes/errors.js";
import type { Environment, Paths } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText, oneLine, readAtMost, shorten } from "../../notes/text.js";
import { makeFolder } from "../../notes/write.js";
import { reasonOf, unavailable } from "../errors.js";

const MOST_OUTPUT_BYTES = 1024 * 1024;
const HAS_GROUPS = process.platform !== "win32";

/** A program that a writer runs. */
export interface Program {
  path: string;
  /** Names it at the start of a sentence. */
  who: string;
  /** The setting that chose it. */
  setting: string;
}

export interface Invocation {
  args: readonly string[];
  stdin?: string;
  env?: Environment;
  mostBytes?: number;
  signal?: AbortSignal;
}

export interface Ended {
  stdout: string;
  /** Unset when it ended with status 0. */
  failure?: string;
}

/** Where a writer runs. An agent's sessions in this folder are Stillroom's own, and are never digested. */
export function writerFolder(paths: Paths): string {
  return join(paths.state, "writer");
}

/** Runs it to its end, with no shell and with Stillroom's hooks off. It throws only if the program could not be run. */
export async function runProgram({ paths, env }: Settings, program: Program, invocation: Invocation): Promise<Ended> {
  const { args, stdin, mostBytes = MOST_OUTPUT_BYTES, signal } = invocation;
  const cwd = writerFolder(paths);
  await makeFolder(cwd);
  const child = spawn(program.path, args, {
    cwd,
    env: { ...env, ...invocation.env, PWD: cwd, STILLROOM_DISABLE: "1" },
    detached: HAS_GROUPS,
  });
  // A program that exits without reading is judged by its status and output.
  child.stdin.on("error", () => {}).end(stdin);
  const collect = async (stream: Readable): Promise<string> =>
    decodeText(await readAtMost(stream, mostBytes, "its output"));
  const finished = Promise.all([collect(child.stdout), collect(child.stderr), once(child, "close", { signal })]);
  const [stdout, stderr, [status, killedBy]] = await finished.catch((error: unknown) => {
    end(child);
    const reason = codeOf(error) === "ENOENT" ? "there is no such program" : reasonOf(error);
    throw unavailable(`${program.who} failed: ${reason}. Check ${program.setting}.`, error);
  });
  if (status === 0) return { stdout };
  const said = shorten(oneLine(stderr || stdout), 300);
  return { stdout, failure: `${program.who} ended with ${killedBy ?? `status ${status}`}: "${said}". Try it by hand.` };
}

/** Ends the program with whatever it started, which would otherwise keep its pipes open. */
function end(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(HAS_GROUPS ? -child.pid : child.pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
