import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../notes/errors.js";
import type { Search, Transcript } from "./events.js";
import { type Interpreter, readJsonLines } from "./records.js";

/** Files with a matching name, at most `depth` folders down, in order. Links are followed, and the depth ends a loop. */
export function filesBelow(folder: string, name: RegExp, depth: number, search: Search): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .sort((one, other) => (one.name < other.name ? -1 : 1))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (!entry.isDirectory() && name.test(entry.name)) return [path];
        return depth > 0 && !entry.isFile() ? filesBelow(path, name, depth - 1, search) : [];
      });
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") search.problem(folder, error);
    return [];
  }
}

type Identity = Pick<Transcript, "source" | "sessionId">;

/** The transcript in a JSONL file. */
export function transcriptIn(
  path: string,
  identity: Identity,
  makeInterpreter: () => Interpreter,
  search: Search,
): Transcript[] {
  return fileTranscript(path, identity, () => readJsonLines(path, makeInterpreter()), search);
}

/** The transcript that `read` makes of a file, or none if the file is gone or is not a plain one. */
export function fileTranscript(
  path: string,
  { source, sessionId }: Identity,
  read: Transcript["read"],
  search: Search,
): Transcript[] {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    const stamp = `${stats.size}:${stats.mtimeMs}`;
    return [{ source, sessionId, path, stamp, modifiedMs: stats.mtimeMs, subagents: [], read }];
  } catch (error) {
    search.problem(path, error);
    return [];
  }
}
