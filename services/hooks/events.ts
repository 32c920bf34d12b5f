import type { Environment } from "../../notes/paths.js";

/** Each event that `stillroom hook` takes, with the name that Claude Code and Codex give it. */
export const HOOK_EVENTS = {
  "session-start": "SessionStart",
  prompt: "UserPromptSubmit",
  "pre-compact": "PreCompact",
  "session-end": "SessionEnd",
} as const;

export type HookEvent = keyof typeof HOOK_EVENTS;

/** The event that either of its names means, in any letter case. */
export function eventNamed(typed: string): HookEvent | undefined {
  const bare = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const events = Object.keys(HOOK_EVENTS) as HookEvent[];
  return events.find((event) => [event, HOOK_EVENTS[event]].map(bare).includes(bare(typed)));
}

export const isTurnedOff = (env: Environment): boolean => /^(?!0$|false$|no$)./i.test(env.STILLROOM_DISABLE ?? "");
