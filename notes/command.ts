import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import type { Environment } from "./paths.js";

const { resolve } = createRequire(import.meta.url);

/** The folder that this copy of Stillroom is installed in. */
export const PACKAGE_ROOT = dirname(resolve("#package"));

/** The `stillroom` command's script. */
export const BIN = resolve("#dist/services/cli/main.js");

/** One line for a shell, in which every word stays one word. */
export function shellLine(words: readonly string[]): string {
  const quoted = (word: string): string =>
    process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

/** What the user types to run Stillroom. A clone is on nobody's PATH, and npm lends its own only to one command. */
export function commandName({ PATH = "" }: Environment): string {
  const folders = PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return folders.some((folder) => existsSync(join(folder, "stillroom"))) ? "stillroom" : shellLine([BIN]);
}
