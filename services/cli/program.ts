import { Command, CommanderError } from "commander";
import { type ErrorCode, StillroomError } from "../../notes/errors.js";
import type { Environment } from "../../notes/paths.js";
import { addArchiveCommands } from "./archive.js";
import { addPipelineCommands } from "./pipeline.js";
import { EXIT, openTerminal, type Terminal } from "./terminal.js";

const EXIT_FOR: Partial<Record<ErrorCode, number>> = {
  invalid_input: EXIT.usage,
  invalid_settings: EXIT.usage,
  too_large: EXIT.usage,
  archive_missing: EXIT.noArchive,
  locked: EXIT.locked,
};

export function buildProgram(terminal: Terminal): Command {
  const program = new Command("stillroom")
    .description("Long-term memory for AI agents, kept as markdown.")
    .exitOverride();
  addPipelineCommands(program.commandsGroup("Pipeline:"), terminal);
  addArchiveCommands(program.commandsGroup("Archive:"), terminal);
  return program;
}

/** The one place where a failure becomes an exit status. Only a bug shows a stack. */
export async function runProgram(argv: string[], env: Environment): Promise<void> {
  const terminal = openTerminal(env);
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
