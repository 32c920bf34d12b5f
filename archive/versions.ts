import type { Settings } from "../notes/settings/load.js";
import { readSpooled } from "./spool.js";

/** The bytes with this SHA-256, from the spool or the archive. */
export async function readVersion(settings: Settings, sha: string): Promise<Buffer | undefined> {
  return readSpooled(settings.paths, sha);
}
