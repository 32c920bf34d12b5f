import { expandPath } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { unavailable } from "../errors.js";
import { type Backend, CONTEXT_TOKENS } from "./backend.js";
import { runProgram } from "./program.js";

/** A program that reads the prompt on stdin and prints its reply. */
export function commandBackend([name = "", ...args]: readonly string[], settings: Settings): Backend {
  const who = `The writer command "${name}"`;
  const path = name.includes("/") ? expandPath(settings.paths.home, name) : name;
  return {
    who,
    contextTokens: settings.writer.contextTokens ?? CONTEXT_TOKENS.large,
    async complete({ system, input }, signal) {
      const invocation = { args, stdin: `${system}\n\n${input}\n`, signal };
      const { stdout, failure } = await runProgram(settings, { path, who, setting: "writer.command" }, invocation);
      if (failure) throw unavailable(failure);
      return { text: stdout };
    },
  };
}
