import type { Subscription } from "../../services/hooks/agents/agent.js";
import { HOOK_AGENTS, type HookAgentName } from "../../services/hooks/agents/table.js";
import { type HookEvent, isMoment } from "../../services/hooks/events.js";
import { DISABLE_HEADER } from "../../services/hooks/post.js";
import { shellLine } from "../../services/install.js";
import { type Place, valueAt } from "../edit/format.js";
import { type Entry, OUR_COMMAND } from "./entry.js";

export interface HookOptions {
  /** STILLROOM_HOOK_TIMEOUT_MS, where it is set. */
  timeoutMs?: number;
  /** Where the agent posts the hooks that it can. Unset, all are commands. */
  postTo?: string;
}

const OUR_ADDRESS = /^http:\/\/[^/]+\/hooks\/[0-9a-f]{8}\/claude-code\/[a-z-]+$/;

export const isPosted = (target: string): boolean => OUR_ADDRESS.test(target);

/** An agent's hooks, in the JSON shape that Claude Code and Codex share. `launch` is the words that run `stillroom`. */
export function hookEntries(agent: HookAgentName, launch: readonly string[], options: HookOptions): Entry[] {
  return HOOK_AGENTS[agent].subscriptions.map((subscription) => {
    const { event, canPost, namesAgent } = subscription;
    const timeout = timeoutSeconds(event, options.timeoutMs);
    const isTimeoutSet = options.timeoutMs !== undefined;
    if (canPost && options.postTo) {
      const url = `${options.postTo}/${agent}/${event}`;
      const headers = { [DISABLE_HEADER]: "$STILLROOM_DISABLE" };
      const handler = { type: "http", url, timeout, headers, allowedEnvVars: ["STILLROOM_DISABLE"] };
      return hookEntry(subscription, url, handler, isTimeoutSet);
    }
    const command = shellLine([...launch, "hook", event, ...(namesAgent ? ["--agent", agent] : [])]);
    return hookEntry(subscription, command, { type: "command", command, timeout }, isTimeoutSet);
  });
}

/** How long the agent waits: past the hook's own limit, so that the hook is the one to give up, and says why. */
function timeoutSeconds(event: HookEvent, timeoutMs = 0): number {
  const own = Math.ceil(timeoutMs / 1000);
  // A start may first wait as long again for the last session's digest.
  if (event === "session-start") return Math.max(10, 2 * own + 4);
  // The others wait for nothing. 3 lifts Claude Code's 1.5 s for the end of a session, and is the most that Codex takes.
  return isMoment(event) ? Math.max(3, own + 2) : 3;
}

function hookEntry(
  { name, matcher }: Subscription,
  target: string,
  handler: Record<string, unknown>,
  isTimeoutSet: boolean,
): Entry {
  const within = ["hooks", name];
  const listAt = (data: unknown, place: Place): unknown[] => [valueAt(data, place) ?? []].flat();
  return {
    label: `${name} hook`,
    within,
    target,
    // Last, since Codex knows the hooks that the user has trusted by their places.
    addition: (data) => ({
      place: [...within, listAt(data, within).length],
      value: { ...(matcher && { matcher }), hooks: [handler] },
    }),
    find(data) {
      const targetAt = (place: Place): string =>
        String(valueAt(data, [...place, "command"]) ?? valueAt(data, [...place, "url"]));
      const place = listAt(data, within)
        .flatMap((group, nth) => listAt(group, ["hooks"]).map((_, inner) => [...within, nth, "hooks", inner]))
        .find((place) => OUR_COMMAND.test(targetAt(place)) || isPosted(targetAt(place)));
      if (!place) return undefined;
      const group = place.slice(0, -2);
      return {
        // The user may have put a hook of their own beside it.
        place: listAt(data, [...group, "hooks"]).length === 1 ? group : place,
        target: targetAt(place),
        isCurrent:
          targetAt(place) === target && (!isTimeoutSet || valueAt(data, [...place, "timeout"]) === handler.timeout),
      };
    },
  };
}
