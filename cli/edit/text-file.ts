import { isUtf8 } from "node:buffer";
import { chmod, readFile, stat } from "node:fs/promises";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { realFolder } from "../../notes/git.js";
import { writeDurably } from "../../notes/write.js";

/** Claude Code's own file reaches tens of megabytes. */
const MAX_BYTES = 256 * 1024 * 1024;

/** A settings file as text that gives the same bytes back, BOM included. Undefined if there is none. */
export async function readExactly(path: string): Promise<string | undefined> {
  const stats = await unlessMissing(stat(path));
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_BYTES)
    throw new StillroomError("invalid_settings", `${path} is not a file of at most ${MAX_BYTES} bytes.`);
  const bytes = await readFile(path);
  if (!isUtf8(bytes))
    throw new StillroomError("invalid_settings", `${path} is not UTF-8. Save it as that, and try again.`);
  return bytes.toString();
}

/** Replaces the text if it is still `before`. The file keeps its mode, and a link to it stays a link. */
export async function replaceText(path: string, before: string | undefined, after: string): Promise<void> {
  const target = realFolder(path);
  const mode = (await unlessMissing(stat(target)))?.mode;
  if (!(await writeDurably(target, after, { mayCommit: async () => (await readExactly(path)) === before })))
    throw new StillroomError("conflict", `${path} changed meanwhile. Try again.`);
  if (mode !== undefined) await chmod(target, mode);
}
