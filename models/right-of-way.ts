import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for the rest of a search, and for the next query of a burst to arrive. */
const QUIET_MS = 60;
/** However many queries come, background work takes a step this often. */
const LONGEST_PAUSE_MS = 1000;

/** Lets background work stand aside while queries are arriving. */
export class RightOfWay {
  private running = 0;
  private quietAt = 0;

  async take<T>(query: () => Promise<T>): Promise<T> {
    this.running++;
    try {
      return await query();
    } finally {
      this.running--;
      this.quietAt = performance.now() + QUIET_MS;
    }
  }

  /** Resolves once no query has run for a moment, or after the longest pause. */
  async giveWay(): Promise<void> {
    const deadline = performance.now() + LONGEST_PAUSE_MS;
    for (;;) {
      const now = performance.now();
      const waitMs = Math.min(this.running > 0 ? now + QUIET_MS : this.quietAt, deadline) - now;
      if (waitMs <= 0) return;
      await sleep(waitMs);
    }
  }
}
