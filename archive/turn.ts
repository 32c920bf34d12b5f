// Keeps two machines from writing to one archive at once. A share may have no locks, so each leaves a file instead.
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { installationId } from "../notes/installation.js";
import type { Paths } from "../notes/paths.js";
import { refuseIfGone, TURN_PREFIX } from "./share.js";

/** A machine that has not renewed its turn for this long was killed. Each manifest renews it. */
const ABANDONED_MS = 10 * 60_000;

async function ownName(paths: Paths): Promise<string> {
  return TURN_PREFIX + (await installationId(paths));
}

/** Each writes its own file before it looks for others', so of two that start together at least one sees the other. */
export async function takeTurn(paths: Paths): Promise<void> {
  const [folder, own] = [join(paths.archive, "incoming"), await ownName(paths)];
  refuseIfGone(paths.archive);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(join(folder, own), "", { mode: 0o600 });
  // Both times are the share's own, so the machines' clocks need not agree.
  const timeOf = async (name: string): Promise<number> => (await unlessMissing(stat(join(folder, name))))?.mtimeMs ?? 0;
  for (const other of (await readdir(folder)).filter((name) => name.startsWith(TURN_PREFIX) && name !== own)) {
    if ((await timeOf(own)) - (await timeOf(other)) < ABANDONED_MS) throw anotherMachine(paths.archive);
    await rm(join(folder, other), { force: true });
  }
}

export async function endTurn(paths: Paths): Promise<void> {
  await rm(join(paths.archive, "incoming", await ownName(paths)), { force: true });
}

export function anotherMachine(root: string): StillroomError {
  return new StillroomError("conflict", `Another machine is writing to ${root}. Give each an archive of its own.`);
}
