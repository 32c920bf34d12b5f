import { relative, resolve } from "node:path";
import { type Session, StillroomError, seesAll, settingsOf } from "../../memory/public.js";

// A bundle is Loop Memory's export: a folder on the server, with MEMORY.md, pages/, memories.jsonl and graph.json.

export const BUNDLE = "loop-memory-bundle";

/** The absolute path of a bundle's folder. Only the owner may name one, since it can be anywhere on the server. */
export function bundleFolder(session: Session, given: string): string {
  if (!seesAll(session.caller)) {
    throw new StillroomError("forbidden", "Only a token that sees every note may name a folder on the server.");
  }
  const { env, paths } = settingsOf(session);
  const folder = resolve(given.replace(/^~(?=\/|$)/, () => env.HOME ?? "~"));
  const isWithin = (own: string): boolean => !`${relative(own, folder)}/`.startsWith("../");
  if ([paths.notes, paths.digests, paths.state].some(isWithin)) {
    throw new StillroomError("invalid_input", `${folder} is inside Stillroom's own folders. Name another.`);
  }
  return folder;
}

export const elapsedMs = (startMs: number): number => Math.round((performance.now() - startMs) * 10) / 10;
