import { LIVE, useAnswer } from "../answers.js";
import type { Failure } from "../api.js";

/** How many of each wait for a decision. A count is absent until it is known. */
export interface Waiting {
  candidates?: number;
  conflicts?: number;
  error?: Failure;
}

export function useWaiting(): Waiting {
  const candidates = useAnswer("review", { limit: 1 }, LIVE);
  const conflicts = useAnswer("conflicts", { limit: 1 }, LIVE);
  return {
    candidates: candidates.data?.total,
    conflicts: conflicts.data?.total,
    error: candidates.error ?? conflicts.error,
  };
}
