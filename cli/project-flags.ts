import { resolvePaths } from "../notes/paths.js";
import { serverOf } from "../notes/remote.js";
import type { Client } from "../services/choose-project.js";
import { call } from "./call.js";
import type { Terminal } from "./terminal.js";

export interface ProjectFlags {
  project?: string;
  everywhere?: boolean;
}

/** What `--project` names, by a name in any letter case or by a path. */
export async function namedProject(terminal: Terminal, typed: string | undefined): Promise<string | undefined> {
  return typed && (await import("../services/choose-project.js")).typedProject(clientOf(terminal), typed);
}

/** As `namedProject`, and with neither flag the working folder's project. */
export async function projectOrHere(terminal: Terminal, flags: ProjectFlags): Promise<string | undefined> {
  if (flags.project !== undefined || flags.everywhere) return namedProject(terminal, flags.project);
  return (await import("../services/choose-project.js")).defaultProject(clientOf(terminal));
}

function clientOf(terminal: Terminal): Client {
  return {
    paths: resolvePaths(terminal.env),
    cwd: process.cwd(),
    server: serverOf(terminal.env),
    call: (name, input) => call(terminal, name, input),
  };
}
