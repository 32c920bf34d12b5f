import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { codeOf } from "../../notes/errors.js";
import { expandPath, type Paths } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText, oneLine, readAtMost, shorten } from "../../notes/text.js";
import { makeFolder } from "../../notes/write.js";
import { reasonOf, unavailable } from "../errors.js";
import { type Backend, CONTEXT_TOKENS } from "./backend.js";

const MOST_OUTPUT_BYTES = 1024 * 1024;
const HAS_GROUPS = process.platform !== "win32";

/** Where the command runs. An agent's sessions in this folder are Stillroom's own, and are never digested. */
function writerFolder(paths: Paths): string {
  return join(paths.state, "writer");
}

/** A program that reads the prompt on stdin and prints its reply. No shell is involved. */
export function commandBackend([program = "", ...args]: readonly string[], { paths, env, writer }: Settings): Backend {
  const who = `The writer command "${program}"`;
  return {
    who,
    contextTokens: writer.contextTokens ?? CONTEXT_TOKENS.large,
    async complete({ system, input }, signal) {
      const cwd = writerFolder(paths);
      await makeFolder(cwd);
      const child = spawn(program.includes("/") ? expandPath(paths.home, program) : program, args, {
        cwd,
        env: { ...env, PWD: cwd, STILLROOM_DISABLE: "1" },
        detached: HAS_GROUPS,
      });
      // A program that exits without reading is judged by its status and output.
      child.stdin.on("error", () => {}).end(`${system}\n\n${input}\n`);
      const finished = Promise.all([collect(child.stdout), collect(child.stderr), once(child, "close", { signal })]);
      const [text, complaint, [status, killedBy]] = await finished.catch((error: unknown) => {
        end(child);
        const reason = codeOf(error) === "ENOENT" ? "there is no such program" : reasonOf(error);
        throw unavailable(`${who} failed: ${reason}. Check writer.command.`, error);
      });
      if (status === 0) return { text };
      const said = shorten(oneLine(complaint || text), 300);
      throw unavailable(`${who} ended with ${killedBy ?? `status ${status}`}: "${said}". Try it by hand.`);
    },
  };
}

async function collect(stream: Readable): Promise<string> {
  return decodeText(await readAtMost(stream, MOST_OUTPUT_BYTES, "its output"));
}

/** Ends the program with whatever it started, which would otherwise keep its pipes open. */
function end(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(HAS_GROUPS ? -child.pid : child.pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
