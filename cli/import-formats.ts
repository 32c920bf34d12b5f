import { readFile, stat } from "node:fs/promises";
import { StillroomError } from "../notes/errors.js";
import { decodeOrRefuse } from "../notes/text.js";

/** Reads a file as lines for the `import` operation. Resolves to undefined if the file is in another format. */
export type ImportFormat = (path: string) => Promise<Iterable<string> | AsyncIterable<string> | undefined>;

/** `stillroom import` tries each in turn, and reads a file that none knows as Stillroom's own. */
export const IMPORT_FORMATS: ImportFormat[] = [
  async (path) => (await import("../compat/import.js")).readDialectFile({ path, lines: () => linesOfFile(path) }),
];

/** Just under the longest string that Node can hold. */
const MAX_FILE_BYTES = 500_000_000;

export async function linesOfFile(path: string): Promise<string[]> {
  if ((await stat(path)).size > MAX_FILE_BYTES)
    throw new StillroomError("too_large", `${path} is over 500 MB. Split it between lines, and import each part.`);
  return decodeOrRefuse(await readFile(path), path).split("\n");
}
