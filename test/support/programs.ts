import { execFile, spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { BIN, type Home, ROOT } from "./home.js";

export const HAS_PYTHON =
  spawnSync("python3", ["-c", "import sys, httpx; sys.exit(sys.version_info < (3, 11))"]).status === 0;

/** Makes a home a user's project: `stillroom` is installed for Node, Python and the shell, and finds the server. */
export function consumer(home: Home, url: string) {
  const modules = dirname(home.write("node_modules/.keep", ""));
  symlinkSync(ROOT, join(modules, "stillroom"));
  for (const name of ["@langchain", "@openai", "@types", "zod"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  }
  chmodSync(home.write("bin/stillroom", `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`), 0o755);
  const env = {
    HOME: home.path,
    PATH: `${join(home.path, "bin")}:${process.env.PATH}`,
    STILLROOM_URL: url,
    STILLROOM_MODELS: process.env.STILLROOM_MODELS,
    PYTHONPATH: join(ROOT, "sdk/python"),
    PYTHONDONTWRITEBYTECODE: "1",
    OPENAI_AGENTS_DISABLE_TRACING: "1",
  };
  /** What a command prints. It rejects if the command fails. */
  return (command: string, ...args: string[]) =>
    new Promise<string>((resolve, reject) => {
      execFile(command, args, { env, cwd: home.path, timeout: 50_000 }, (error, stdout) =>
        error ? reject(new Error(error.message + stdout)) : resolve(stdout),
      ).stdin?.end();
    });
}
