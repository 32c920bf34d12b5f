import type { Command } from "commander";
import { StillroomError } from "../notes/errors.js";
import type { Scope } from "../notes/scope.js";
import type { AgentsMdFlags } from "./agents-md.js";
import { repeated } from "./options.js";
import { EXIT, type Terminal } from "./terminal.js";

type Options = Scope & { json?: boolean; overwrite?: boolean };

type ExportOptions = Scope & AgentsMdFlags & { agentsMd?: boolean };

const PARTS = ["tenant", "app", "user", "agent", "project", "session"] as const;
const ERRORS_SHOWN = 20;

function withScope(command: Command, meaning: string): Command {
  for (const part of PARTS) command.option(`--${part} <name>`, `${meaning} this ${part}`);
  return command;
}

export function addTransferCommands(program: Command, terminal: Terminal): void {
  const exporting = program
    .command("export")
    .description("Write Stillroom's own notes as JSON lines, or a project's rules into AGENTS.md")
    .option("-o, --output <file>", "write to this file, not to standard output or the repository's AGENTS.md")
    .option("--agents-md", "write this project's rules as a block in AGENTS.md; shows the change and asks")
    .option("--lesson <id>", "with --agents-md, add this lesson too; may be repeated", repeated)
    .option("-y, --yes", "with --agents-md, do not ask")
    .option("--dry-run", "with --agents-md, show the change and stop");
  withScope(exporting, "only the notes of").action(async (options: ExportOptions) => {
    const { agentsMd, lesson, yes, dryRun, output, ...scope } = options;
    if (agentsMd && Object.keys(scope).some((part) => part !== "project"))
      throw new StillroomError("invalid_input", "--agents-md takes --project, and no other scope.");
    if (agentsMd) return (await import("./agents-md.js")).exportAgentsMd(terminal, options);
    if (lesson || yes || dryRun)
      throw new StillroomError("invalid_input", "--lesson, --yes and --dry-run go with --agents-md.");
    const { exportTo } = await import("./transfer-files.js");
    terminal.say(`${await exportTo(terminal, scope, output)} notes exported.`);
  });

  const importing = program
    .command("import")
    .description("Load an export. Loading it again changes nothing")
    .argument("<file>", "JSON lines, or another format that Stillroom knows")
    .option("--overwrite", "replace notes that differ; what they say now stays in their history")
    .option("--json", "print JSON");
  withScope(importing, "put the notes under").action(async (file: string, { json, ...options }: Options) => {
    const { importFrom } = await import("./transfer-files.js");
    const tally = await importFrom(terminal, file, options);
    for (const { line, message } of json ? [] : tally.errors.slice(0, ERRORS_SHOWN))
      terminal.say(`Line ${line}: ${message}`);
    if (tally.kept > 0 && !json && !options.overwrite)
      terminal.say(
        "Some notes differ here, or were forgotten or purged here, and stay as they are. --overwrite replaces those that differ.",
      );
    terminal.print(
      { json },
      tally,
      ({ imported, unchanged, kept, errors }) =>
        `${imported} imported, ${unchanged} unchanged, ${kept} kept, ${errors.length} refused`,
    );
    if (tally.errors.length > 0) process.exitCode = EXIT.partlyDone;
  });
}
