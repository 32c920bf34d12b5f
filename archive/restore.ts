import { existsSync } from "node:fs";
import { readFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { pathWithin } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { appendDurably, writeDurably } from "../notes/write.js";
import { concurrently } from "./concurrently.js";
import { applyChanges } from "./editor.js";
import { type Inspection, inspect } from "./inspect.js";
import { isJournal, livePath } from "./names.js";
import { withArchive } from "./open.js";
import { restoreSettings } from "./settings.js";

export interface RestoreRequest {
  /** A folder, which gets `memory/`, `session-digests/` and `journal/`. Without it, files go where they belong. */
  to?: string;
  /** Default: the last run. */
  at?: Date;
  overwrite?: boolean;
}

export interface Restoration {
  restored: number;
  /** Already there, with the same bytes. */
  unchanged: number;
  /** Files that hold something else, and were left alone. */
  conflicts: string[];
  /** What the archive could not supply. */
  damage: string[];
  /** Settings and tokens that were put back, or beside this machine's own. Only in place, and absent if none. */
  settings?: string[];
}

type Result = "restored" | "unchanged" | "conflict" | "damaged";

/** Writes out the files as the archive knew them at a time, each checked against its SHA-256. It removes nothing. */
export async function restoreArchive(settings: Settings, request: RestoreRequest): Promise<Restoration> {
  const { to, at } = request;
  if (to && pathWithin(settings.paths.archive, to) !== undefined) {
    throw new StillroomError("invalid_input", `${to} is inside the archive. Restore to another folder.`);
  }
  return withArchive(settings, {}, (archive) =>
    inspect(archive, async (inspection) => {
      const state = inspection.contents.stateAt(at);
      if (at && state.length === 0) {
        throw new StillroomError("not_found", `The archive holds nothing from ${at.toISOString()} or before.`);
      }
      const tally: Restoration = { restored: 0, unchanged: 0, conflicts: [], damage: [] };
      tally.damage.push(...inspection.damage.map(({ path, fault }) => `${path} is ${fault}`));
      const restored: string[] = [];
      await concurrently(state, async ({ file, sha, time }) => {
        const path = to ? join(to, file) : !file.startsWith("other/") && livePath(settings, file);
        if (!sha || !path) return;
        // With no time of its own, the time at which it was archived is nearer the truth than the present is.
        const modified = new Date(inspection.contents.modified(file, sha) ?? time);
        const result = await (!to && isJournal(file)
          ? mergeJournal(inspection, file, path)
          : restoreFile(settings, inspection, request, { sha, path, modified }));
        if (result === "conflict") tally.conflicts.push(path);
        else if (result === "damaged") tally.damage.push(`${file} has no intact copy`);
        else tally[result] += 1;
        if (result === "restored" && !to) restored.push(file);
      });
      archive.inventory.see(restored.map((file) => [file, ""]));
      const putBack = to ? [] : await restoreSettings(settings.paths);
      return { ...tally, conflicts: tally.conflicts.sort(), ...(putBack.length > 0 && { settings: putBack }) };
    }),
  );
}

async function restoreFile(
  settings: Settings,
  inspection: Inspection,
  { to, overwrite }: RestoreRequest,
  { sha, path, modified }: { sha: string; path: string; modified: Date },
): Promise<Result> {
  const present = await unlessMissing(readFile(path));
  if (present && sha256(present) === sha) return "unchanged";
  if (present && !overwrite) return "conflict";
  const content = await readIntact(inspection, sha);
  if (!content) return "damaged";
  if (present && !to) {
    const [outcome] = await applyChanges(settings, [{ path, before: sha256(present), content }], { actor: "restore" });
    if (outcome !== "done") return "conflict";
  } else if (!(await writeDurably(path, content, { mayCommit: () => overwrite || !existsSync(path) })))
    return "conflict";
  await utimes(path, new Date(), modified);
  return "restored";
}

async function readIntact({ contents, read }: Inspection, sha: string): Promise<Buffer | undefined> {
  for (const copy of contents.copiesWith("sha", sha)) {
    const bytes = await read(copy);
    if (Buffer.isBuffer(bytes)) return bytes;
  }
  return undefined;
}

/** A new machine may have begun the same day's file, so the entries that it lacks are appended, from every version. */
async function mergeJournal(inspection: Inspection, file: string, path: string): Promise<Result> {
  const shas = inspection.contents.versionsOf(file).flatMap(({ sha }) => sha ?? []);
  const [only, ...later] = shas;
  const whole = only && later.length === 0 && !existsSync(path) && (await readIntact(inspection, only));
  if (whole && (await writeDurably(path, whole, { mayCommit: () => !existsSync(path) }))) return "restored";
  const linesOf = (bytes: Buffer | undefined): string[] => (bytes?.toString() ?? "").split("\n").slice(0, -1);
  const lacking = new Set<string>();
  let bytes: Buffer | undefined;
  for (const sha of shas) {
    bytes = await readIntact(inspection, sha);
    for (const line of linesOf(bytes)) lacking.add(line);
  }
  for (const line of linesOf(await unlessMissing(readFile(path)))) lacking.delete(line);
  if (lacking.size > 0) await appendDurably(path, [...lacking]);
  return !bytes ? "damaged" : lacking.size > 0 ? "restored" : "unchanged";
}
