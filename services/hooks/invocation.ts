import type { Environment } from "../../notes/paths.js";
import type { HookEvent } from "./events.js";

/** A hook as the agent started it. */
export interface Invocation {
  event: HookEvent;
  agent: string;
  /** What came on stdin. */
  json: string;
  env: Environment;
}

/** When to give up, on the clock of `performance.now()`, which starts with the process. A handler may move it. */
export interface Limit {
  deadline: number;
}
