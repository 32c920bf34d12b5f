import { Command, CommanderError } from "commander";
import { type ErrorCode, StillroomError } from "../notes/errors.js";
import type { Environment } from "../notes/paths.js";
import { VERSION } from "../notes/version.js";
import { addAgentCommands } from "./agents.js";
import { addArchiveCommands } from "./archive.js";
import { addMemoryCommands } from "./memory.js";
import { addPauseCommands } from "./pause.js";
import { addPipelineCommands } from "./pipeline.js";
import { addLogCommand, addProjectCommands } from "./projects.js";
import { addRecallCommands } from "./recall.js";
import { addRecalledCommand } from "./recalled.js";
import { addServeCommands } from "./serve.js";
import { addStatusCommand } from "./status.js";
import { EXIT, openTerminal, type Terminal } from "./terminal.js";
import { addTransferCommands } from "./transfer.js";
import { addUpkeepCommands } from "./upkeep.js";

const EXIT_FOR: Partial<Record<ErrorCode, number>> = {
  invalid_input: EXIT.usage,
  invalid_settings: EXIT.usage,
  too_large: EXIT.usage,
  archive_missing: EXIT.noArchive,
  locked: EXIT.locked,
};

const EPILOGUE = `
Examples:
  stillroom serve --demo
  stillroom connect claude-code
  stillroom search what did we decide about backups

Exit codes: 0 done, 1 failed, 2 bad input or settings, 3 partly done, 10 no archive, 11 locked, 130 interrupted.`;

/** These go through every note, and nobody waits on them to the millisecond. */
const BULK_COMMANDS = ["archive", "import", "run"];

/** On a machine with memory to spare, V8 lets the heap grow to four times what is in use before it collects. */
async function keepHeapSmall(_: Command, command: Command): Promise<void> {
  if (BULK_COMMANDS.includes(command.name())) (await import("node:v8")).setFlagsFromString("--heap-growing-percent=25");
}

export function buildProgram(terminal: Terminal): Command {
  const program = new Command("stillroom")
    .description("Long-term memory for AI agents, kept as markdown.")
    .version(VERSION)
    .addHelpText("after", EPILOGUE)
    .hook("preSubcommand", keepHeapSmall)
    .exitOverride();
  addServeCommands(program.commandsGroup("Set up and run:"), terminal);
  addAgentCommands(program, terminal);
  addStatusCommand(program, terminal);
  addRecallCommands(program.commandsGroup("Recall:"), terminal);
  addLogCommand(program, terminal);
  addRecalledCommand(program, terminal);
  addMemoryCommands(program.commandsGroup("Remember:"), terminal);
  addPauseCommands(program, terminal);
  addProjectCommands(program, terminal);
  addTransferCommands(program, terminal);
  addUpkeepCommands(program.commandsGroup("Indexes and jobs:"), terminal);
  addPipelineCommands(program, terminal);
  addArchiveCommands(program.commandsGroup("Archive:"), terminal);
  program.commandsGroup("Help:").helpCommand(true);
  return program;
}

/** The one place where a failure becomes an exit status. Only a bug shows a stack. */
export async function runProgram(argv: string[], env: Environment): Promise<void> {
  const terminal = openTerminal(env);
  // A reader such as `head` may leave before the output ends.
  process.stdout.on("error", () => process.exit());
  try {
    await buildProgram(terminal).parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    } else if (error instanceof StillroomError || (error instanceof Error && "syscall" in error)) {
      terminal.say(`stillroom: ${error.message}`);
      process.exitCode = (error instanceof StillroomError && EXIT_FOR[error.code]) || EXIT.failed;
    } else throw error;
  }
}
