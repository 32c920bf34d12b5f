import type { Environment } from "../../notes/paths.js";

/** Each event that `stillroom hook` takes, with the name that Claude Code and Codex give it. */
export const HOOK_EVENTS = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
  "after-failure": "PostToolUseFailure",
  "turn-end": "Stop",
  "pre-compact": "PreCompact",
  "session-end": "SessionEnd",
} as const;

export type HookEvent = keyof typeof HOOK_EVENTS;

/** The events at which the agent may be told something. At the others its session is digested. */
export type MomentEvent = Exclude<HookEvent, "turn-end" | "pre-compact" | "session-end">;

export const isMoment = (event: HookEvent): event is MomentEvent =>
  event !== "turn-end" && event !== "pre-compact" && event !== "session-end";

/** The event that either of its names means, in any letter case. */
export function eventNamed(typed: string): HookEvent | undefined {
  const bare = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const events = Object.keys(HOOK_EVENTS) as HookEvent[];
  return events.find((event) => [event, HOOK_EVENTS[event]].map(bare).includes(bare(typed)));
}

export const isTurnedOff = (env: Environment): boolean => /^(?!0$|false$|no$)./i.test(env.STILLROOM_DISABLE ?? "");

/** From the start of the process, which leaves it time to print and exit within the second. */
const TIMEOUT_MS = 850;
const LONGEST_TIMEOUT_MS = 600_000;

/** How long a hook may take. */
export function timeoutMsOf(env: Environment): number {
  const typed = Number(env.STILLROOM_HOOK_TIMEOUT_MS);
  return typed > 0 ? Math.min(typed, LONGEST_TIMEOUT_MS) : TIMEOUT_MS;
}
