import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { access, chmod, constants, readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { foldersUp, realFolder } from "../../notes/git.js";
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

export const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;

/** The file that a write to this path must replace. A link may lead to a file that is not there yet. */
export function targetOf(path: string): string {
  const real = realFolder(path);
  return isLink(real) ? targetOf(resolve(dirname(real), readlinkSync(real))) : real;
}

/** Throws if the file could not be replaced, which takes a new file in the folder where it really lies. */
export async function refuseIfReadOnly(path: string): Promise<void> {
  const folder = foldersUp(dirname(targetOf(path))).find((one) => existsSync(one)) ?? path;
  await access(folder, constants.W_OK).catch((cause: unknown) => {
    const message = `Cannot edit ${path}: ${folder} is read-only. Nothing was changed.`;
    throw new StillroomError("invalid_settings", message, { cause });
  });
}

/**
 * Replaces the text if it is still `before`. The file keeps its mode, and a link to it stays a link.
 * A new file is private unless `newMode` is given.
 */
export async function replaceText(
  path: string,
  before: string | undefined,
  after: string,
  newMode?: number,
): Promise<void> {
  const mayCommit = async (): Promise<boolean> => (await readExactly(path)) === before;
  // Before `targetOf`, since this is what reports a loop of links.
  const mode = (await unlessMissing(stat(path)))?.mode;
  const target = targetOf(path);
  if (!(await writeDurably(target, after, { mayCommit, mode: mode === undefined ? newMode : undefined })))
    throw new StillroomError("conflict", `${path} changed meanwhile. Try again.`);
  if (mode !== undefined) await chmod(target, mode);
}
