import { StillroomError } from "../../../notes/errors.js";
import type { HookAgent } from "./agent.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { copilot, cursor, gemini, hermes, throughPlugin } from "./others.js";

/** The agents that have hooks, by the name that `stillroom hook EVENT --agent NAME` takes. */
export const HOOK_AGENTS = {
  "claude-code": claudeCode,
  codex,
  cursor,
  copilot,
  gemini,
  hermes,
  opencode: throughPlugin,
  cline: throughPlugin,
  openclaw: throughPlugin,
  pi: throughPlugin,
} satisfies Record<string, HookAgent>;

export type HookAgentName = keyof typeof HOOK_AGENTS;

export function hookAgentNamed(name: string): HookAgent {
  if (Object.hasOwn(HOOK_AGENTS, name)) return HOOK_AGENTS[name as HookAgentName];
  throw new StillroomError("invalid_input", `there is no such agent. Known: ${Object.keys(HOOK_AGENTS).join(", ")}.`);
}
