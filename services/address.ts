import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../notes/paths.js";

/**
 * Where this HOME's memory service listens. The file is private, so its key both proves that a request is the owner's
 * and keeps a command from taking another installation on that port for its own.
 */
export interface Address {
  url: string;
  key: string;
}

export const KEY_HEADER = "x-stillroom-key";

export const addressPath = (paths: Paths): string => join(paths.state, "service.json");

/** Undefined when no service has announced itself. One that was killed leaves its address behind. */
export function readAddress(paths: Paths): Address | undefined {
  try {
    return JSON.parse(readFileSync(addressPath(paths), "utf8"));
  } catch {
    return undefined;
  }
}
