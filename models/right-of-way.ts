import { setTimeout as sleep } from "node:timers/promises";
import { makeQueue } from "../notes/queue.js";

/** Long enough for the rest of a search, and for the next query of a burst to arrive. */
const QUIET_MS = 60;
/** However many queries come, background work pauses at most this many times as long as it worked: a third of a core. */
const PAUSE_PER_WORK = 2;
const LONGEST_PAUSE_MS = 500;
/** A step cannot be interrupted, so for this long after a query or a write a core is kept free for the next. */
const WARY_MS = 2000;
/**
 * With this many queries in line, no quiet is coming, and a step spends most of its time waiting for its own turns on
 * the thread. Pausing as well would starve it, so it just takes those turns.
 */
const CROWD = 3;

/** Lets background work stand aside while queries are arriving. */
export class RightOfWay {
  private running = 0;
  private lastQueryAt = Number.NEGATIVE_INFINITY;
  private waryUntil = 0;
  private lastStepMs = LONGEST_PAUSE_MS;
  private readonly queued = makeQueue();

  async take<T>(query: () => Promise<T>): Promise<T> {
    this.running++;
    try {
      return await query();
    } finally {
      this.running--;
      this.lastQueryAt = performance.now();
      this.keepCoreFree();
    }
  }

  /** Background work goes on, but for a while only one step at a time. */
  keepCoreFree(): void {
    this.waryUntil = performance.now() + WARY_MS;
  }

  /** Runs a step of background work: between queries and one at a time, unless none came lately or there is a crowd. */
  giveWay<T>(step: () => Promise<T>): Promise<T> {
    const isAlone = this.running === 0 && performance.now() > this.waryUntil;
    if (isAlone || this.running >= CROWD) return step();
    return this.queued(async () => {
      await this.pause();
      const startedAt = performance.now();
      return step().finally(() => {
        this.lastStepMs = performance.now() - startedAt;
      });
    });
  }

  private quietForMs(): number {
    return this.running > 0 ? 0 : performance.now() - this.lastQueryAt;
  }

  private async pause(): Promise<void> {
    const deadline = performance.now() + Math.min(LONGEST_PAUSE_MS, this.lastStepMs * PAUSE_PER_WORK);
    for (;;) {
      const waitMs = Math.min(QUIET_MS - this.quietForMs(), deadline - performance.now());
      if (waitMs <= 0) return;
      await sleep(waitMs);
    }
  }
}

/** The cores are the whole process's, so everything in it shares this one. */
export const cores = new RightOfWay();
