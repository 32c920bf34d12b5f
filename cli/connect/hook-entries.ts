import type { Subscription } from "../../services/hooks/agents/agent.js";
import { HOOK_AGENTS, type HookAgentName } from "../../services/hooks/agents/table.js";
import { type HookEvent, isMoment } from "../../services/hooks/events.js";
import { DISABLE_HEADER } from "../../services/hooks/post.js";
import { shellLine } from "../../services/install.js";
import { type Format, type Place, valueAt } from "../edit/format.js";
import { json } from "../edit/json.js";
import { yaml } from "../edit/yaml.js";
import { type Entry, OUR_COMMAND, type SettingsFile } from "./entry.js";

export interface HookOptions {
  /** STILLROOM_HOOK_TIMEOUT_MS, where it is set. */
  timeoutMs?: number;
  /** Where the agent posts the hooks that it can. Unset, all are commands. */
  postTo?: string;
}

type Handler = Record<string, unknown>;

/** How an agent's settings list its hooks. */
interface Layout {
  format: Format;
  blank?: string;
  /** An event's list holds groups, each with a matcher and its hooks. Otherwise it holds the hooks themselves. */
  isGrouped: boolean;
  handler(command: string, seconds: number): Handler;
}

const VERSIONED = '{\n  "version": 1\n}\n';
const CLAUDE_CODE: Layout = {
  format: json,
  isGrouped: true,
  handler: (command, timeout) => ({ type: "command", command, timeout }),
};
const LAYOUTS: Partial<Record<HookAgentName, Layout>> = {
  gemini: { ...CLAUDE_CODE, handler: (command, seconds) => ({ type: "command", command, timeout: seconds * 1000 }) },
  copilot: {
    format: json,
    blank: VERSIONED,
    isGrouped: false,
    handler: (command, timeoutSec) => ({ type: "command", command, timeoutSec }),
  },
  cursor: { format: json, blank: VERSIONED, isGrouped: false, handler: (command, timeout) => ({ command, timeout }) },
  hermes: { format: yaml, isGrouped: false, handler: (command, timeout) => ({ command, timeout }) },
};

const OUR_ADDRESS = /^http:\/\/[^/]+\/hooks\/[0-9a-f]{8}\/claude-code\/[a-z-]+$/;

export const isPosted = (target: string): boolean => OUR_ADDRESS.test(target);

export function hooksFile(
  agent: HookAgentName,
  path: string,
  launch: readonly string[],
  options: HookOptions,
): SettingsFile {
  const { format, blank } = LAYOUTS[agent] ?? CLAUDE_CODE;
  return { path, format, blank, entries: hookEntries(agent, launch, options) };
}

/** An agent's hooks. `launch` is the words that run `stillroom`. */
export function hookEntries(agent: HookAgentName, launch: readonly string[], options: HookOptions): Entry[] {
  const layout = LAYOUTS[agent] ?? CLAUDE_CODE;
  return HOOK_AGENTS[agent].subscriptions.map((subscription) => {
    const { event, canPost, namesAgent = layout !== CLAUDE_CODE } = subscription;
    const timeout = timeoutSeconds(event, options.timeoutMs);
    const form = { isGrouped: layout.isGrouped, isTimeoutSet: options.timeoutMs !== undefined };
    if (canPost && options.postTo) {
      const url = `${options.postTo}/${agent}/${event}`;
      const headers = { [DISABLE_HEADER]: "$STILLROOM_DISABLE" };
      return hookEntry(
        subscription,
        { type: "http", url, timeout, headers, allowedEnvVars: ["STILLROOM_DISABLE"] },
        form,
      );
    }
    const command = shellLine([...launch, "hook", event, ...(namesAgent ? ["--agent", agent] : [])]);
    return hookEntry(subscription, layout.handler(command, timeout), form);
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

const listAt = (data: unknown, place: Place): unknown[] => [valueAt(data, place) ?? []].flat();
const targetOf = (handler: unknown): string => String(valueAt(handler, ["command"]) ?? valueAt(handler, ["url"]));
const timeoutOf = (handler: unknown): unknown => valueAt(handler, ["timeout"]) ?? valueAt(handler, ["timeoutSec"]);

function hookEntry(
  { event, name, matcher }: Subscription,
  handler: Handler,
  { isGrouped, isTimeoutSet }: { isGrouped: boolean; isTimeoutSet: boolean },
): Entry {
  const within = ["hooks", name];
  // One of the agent's events may run two of Stillroom's.
  const isOurs = (target: string): boolean =>
    isPosted(target) || (OUR_COMMAND.test(target) && target.split(" hook ").at(-1)?.startsWith(event) === true);
  return {
    label: `${name} hook`,
    within,
    target: targetOf(handler),
    // Last, since Codex knows the hooks that the user has trusted by their places.
    addition: (data) => ({
      place: [...within, listAt(data, within).length],
      value: { ...(matcher && { matcher }), ...(isGrouped ? { hooks: [handler] } : handler) },
    }),
    find(data) {
      const place = listAt(data, within)
        .flatMap((item, nth): Place[] =>
          isGrouped ? listAt(item, ["hooks"]).map((_, inner) => [...within, nth, "hooks", inner]) : [[...within, nth]],
        )
        .find((place) => isOurs(targetOf(valueAt(data, place))));
      if (!place) return undefined;
      const [found, group] = [valueAt(data, place), place.slice(0, -2)];
      return {
        // The user may have put a hook of their own beside it.
        place: isGrouped && listAt(data, [...group, "hooks"]).length === 1 ? group : place,
        target: targetOf(found),
        isCurrent: targetOf(found) === targetOf(handler) && (!isTimeoutSet || timeoutOf(found) === timeoutOf(handler)),
      };
    },
  };
}
