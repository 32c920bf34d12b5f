import { DAY_MS } from "../../notes/dates.js";
import type { Memory } from "../memory.js";

export const NEUTRAL_IMPORTANCE = 0.5;
export const HALF_LIFE_DAYS = 30;

export function ageDaysOf({ createdAt }: Memory, now: Date): number {
  return Math.max(0, now.getTime() - Date.parse(createdAt)) / DAY_MS;
}

/** How much a memory is worth keeping, from 0 to 1, whatever the query. It has no part in ranking. */
export function worthOf(memory: Memory, now: Date = new Date(), halfLifeDays: number = HALF_LIFE_DAYS): number {
  const { importance = NEUTRAL_IMPORTANCE, uses, feedback } = memory;
  const recency = 0.5 ** (ageDaysOf(memory, now) / halfLifeDays);
  const liking = Math.tanh((feedback.up - feedback.down) / 3);
  const worth = 0.4 * importance + 0.25 * recency + 0.25 * (uses / (uses + 3)) + 0.1 * liking;
  return Math.round(Math.min(1, Math.max(0, worth)) * 10_000) / 10_000;
}
