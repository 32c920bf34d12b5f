import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { StillroomError } from "../notes/errors.js";
import { realFolder } from "../notes/git.js";
import { type Environment, resolvePaths } from "../notes/paths.js";
import {
  lastingPauses,
  PAUSE_FILE,
  type PauseTarget,
  pauseFileIn,
  pausesAt,
  sessionIdIn,
  setPaused,
} from "../notes/pause.js";
import { columns, localTime, printable } from "./format.js";
import type { Terminal } from "./terminal.js";

interface Flags {
  session?: string | true;
  list?: boolean;
  json?: boolean;
}

export function addPauseCommands(program: Command, terminal: Terminal): void {
  const command = (name: string): Command =>
    program
      .command(name)
      .argument("[folder]", "with the folders below it (default: this one)")
      .option("--session [id]", "one session in place of a folder (default: the one that runs this command)");

  command("pause")
    .summary("recall and keep nothing in a folder or a session")
    .option("--list", "show what is paused")
    .option("--json", "with --list, print JSON")
    .addHelpText(
      "after",
      `\nA file named ${PAUSE_FILE} pauses its folder too. What is said meanwhile is never digested.`,
    )
    .action((folder: string | undefined, flags: Flags) => {
      const paths = resolvePaths(terminal.env);
      if (flags.list) {
        const pauses = lastingPauses(paths);
        const rows = pauses.map((pause) => [printable(nameOf(pause)), `since ${localTime(pause.from)}`]);
        return terminal.print(flags, pauses, () => columns(rows) || "Nothing is paused.");
      }
      const target = targetOf(folder, flags, terminal.env);
      if (target.kind === "folder" && !statSync(target.name, { throwIfNoEntry: false })?.isDirectory())
        throw new StillroomError("invalid_input", `There is no folder at ${target.name}.`);
      const state = setPaused(paths, target, true, new Date()) ? "paused" : "already paused";
      terminal.print({}, target, () =>
        printable(`Memory is ${state} for ${nameOf(target)}, until \`stillroom unpause\`.`),
      );
    });

  command("unpause")
    .summary("end a pause; what was said in it stays out of memory")
    .action((folder: string | undefined, flags: Flags) => {
      const paths = resolvePaths(terminal.env);
      const target = targetOf(folder, flags, terminal.env);
      const wasPaused = setPaused(paths, target, false, new Date());
      const place = target.kind === "session" ? { sessionId: target.name } : { cwd: target.name };
      const other = pausesAt(paths, place).find(({ until }) => !until);
      if (other) {
        const fix = other.kind === "file" ? `Delete ${nameOf(other)}` : `Run \`stillroom unpause\` in ${other.name}`;
        throw new StillroomError("conflict", `Memory is still paused for ${target.name}. ${fix}.`);
      }
      const state = wasPaused ? "on again" : "not paused";
      terminal.print({}, target, () => printable(`Memory is ${state} for ${nameOf(target)}.`));
    });
}

function targetOf(folder: string | undefined, { session }: Flags, env: Environment): PauseTarget {
  if (session === undefined) return { kind: "folder", name: realFolder(resolve(folder ?? ".")) };
  if (folder) throw new StillroomError("invalid_input", "Give either a folder or --session.");
  const name = session === true ? sessionIdIn(env) : session.trim();
  if (name) return { kind: "session", name };
  throw new StillroomError("invalid_input", "No agent's session runs this command. Give its id: --session ID.");
}

function nameOf({ kind, name }: PauseTarget): string {
  return { session: `session ${name}`, folder: name, file: pauseFileIn(name) ?? join(name, PAUSE_FILE) }[kind];
}
