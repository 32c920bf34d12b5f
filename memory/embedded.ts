import { setTimeout as pause } from "node:timers/promises";
import type { Indexes } from "../indexers/indexes.js";
import { isLocked } from "../notes/lock.js";

const POLL_MS = 50;
/** Twice as long as the semantic service takes to notice a change. */
const UNTENDED_MS = 600;
/** A longer backlog would outlast any wait. */
const MAX_BACKLOG = 1000;

/** Waits until what was just written can be found by meaning. It gives up soon if nothing is embedding notes. */
export async function untilEmbedded({ semantic, settings }: Indexes, waitMs: number): Promise<void> {
  if (semantic.store.lag() > MAX_BACKLOG) return;
  const deadline = Date.now() + waitMs;
  let tendedAt = Date.now();
  while (semantic.store.isBehind && !semantic.problem && Date.now() < Math.min(deadline, tendedAt + UNTENDED_MS)) {
    await pause(POLL_MS);
    if (isLocked(settings.paths, "embed")) tendedAt = Date.now();
  }
}
