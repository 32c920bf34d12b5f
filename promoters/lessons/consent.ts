import picomatch from "picomatch";
import type { Settings } from "../../notes/settings/load.js";

/** The key in a memory's metadata by which whoever stored it asks for a model to draw statements from it. */
export const RAW_TURN = "_raw_turn";

/** Whether the person keeps this project, or the sessions of this agent, from every language model. */
export function isKeptFromModel({ promote }: Settings, project?: string, agent?: string): boolean {
  return isListed(project, promote.exclude) || isListed(agent, promote.excludeAgents);
}

function isListed(name: string | undefined, globs: readonly string[]): boolean {
  return Boolean(name) && picomatch.isMatch(name ?? "", globs.filter(Boolean), { nocase: true, dot: true });
}
