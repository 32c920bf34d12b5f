import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StillroomError } from "../notes/errors.js";
import type { Paths } from "../notes/paths.js";
import { writeDurably } from "../notes/write.js";

/** The version of everything in docs/formats.md. */
export const FORMAT = 1;

const formatPath = (paths: Paths): string => join(paths.state, "format.json");

/** Throws `newer_state` if a later Stillroom has used this state folder. Reads one small file, and writes nothing. */
export function checkStateFormat(paths: Paths): void {
  const path = formatPath(paths);
  if (existsSync(path)) refuseIfNewer(path, readFileSync(path, "utf8"));
}

export async function recordStateFormat(paths: Paths): Promise<void> {
  if (!existsSync(formatPath(paths))) await writeDurably(formatPath(paths), `{"format":${FORMAT}}\n`);
}

/** Looks only at the `format` key, since a later format may differ in everything else. */
export function refuseIfNewer(path: string, text: string): void {
  const format = Number(/"format"\s*:\s*(\d+)/.exec(text)?.[1]);
  if (!(format > FORMAT)) return;
  throw new StillroomError(
    "newer_state",
    `${path} is in format ${format}, from a newer Stillroom; this one reads format ${FORMAT}. Upgrade Stillroom.`,
  );
}
