import { createReadStream } from "node:fs";
import { StillroomError } from "../notes/errors.js";
import { LIMITS } from "../notes/limits.js";
import { decodeStreamOrRefuse } from "../notes/text.js";

/** Reads a file as lines for the `import` operation. Resolves to undefined if the file is in another format. */
export type ImportFormat = (path: string) => Promise<Iterable<string> | AsyncIterable<string> | undefined>;

/** `stillroom import` tries each in turn, and reads a file that none knows as Stillroom's own. */
export const IMPORT_FORMATS: ImportFormat[] = [
  async (path) => (await import("../compat/import.js")).readDialectFile({ path, lines: () => linesOfFile(path) }),
];

/** Room for the largest note, escaped as JSON. */
const MAX_LINE_CHARS = 4 * LIMITS.noteBytes;

/** A file of any size, a line at a time. Node's own `readline` would also end a line at U+2028, which JSON may hold. */
export async function* linesOfFile(path: string): AsyncGenerator<string> {
  let line = "";
  let endedInReturn = false;
  for await (const text of decodeStreamOrRefuse(createReadStream(path), path)) {
    // A chunk may end between the two halves of a CRLF.
    const [end = "", ...starts] = text.slice(endedInReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = text.endsWith("\r");
    line += end;
    for (const start of starts) {
      yield line;
      line = start;
    }
    if (line.length > MAX_LINE_CHARS)
      throw new StillroomError(
        "too_large",
        `${path} has a line of over ${MAX_LINE_CHARS} characters. Give one record to a line.`,
      );
  }
  yield line;
}
