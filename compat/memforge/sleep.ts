import { z } from "zod";
import { isOver, StillroomError } from "../../memory/public.js";
import { cycleInput, startCycle } from "./cycle.js";
import { verb } from "./request.js";
import { resultOf } from "./runs.js";

/** Inside the minute that MemForge's Python client waits. */
const WAIT_SECONDS = 50;

export const sleep = verb(
  "write",
  "Tend all of an agent's memories: score them, evict, revise what is contested, reflect and distil.",
  { ...cycleInput.shape, token_budget: z.int().min(1).optional() },
  async (outer, { agent_id, namespace: _, token_budget, ...cycle }) => {
    const asked = { ...cycle, tokenBudget: token_budget ?? cycle.tokenBudget };
    const run = await startCycle(outer, { agent_id }, asked, { waitSeconds: WAIT_SECONDS });
    if (run.status === "completed") return resultOf(run);
    const why = isOver(run) ? (run.error ?? "It was canceled.") : "It goes on. A dream run can be waited for.";
    throw new StillroomError("unavailable", `The sleep cycle has not completed. ${why}`);
  },
);
