import { isDeepStrictEqual } from "node:util";
import { shellLine } from "../../services/install.js";
import { type Place, valueAt } from "../edit/format.js";
import type { Agent } from "./agents.js";
import { type Entry, OUR_COMMAND, type SettingsFile } from "./entry.js";
import { type HookOptions, hooksFile } from "./hook-entries.js";
import { pluginFiles } from "./plugin-files.js";

/** The files of an agent and what belongs in each. `launch` is the words that run `stillroom`. */
export function filesOf(
  { mcp, hooks, plugin }: Agent,
  launch: readonly string[],
  options: HookOptions = {},
): SettingsFile[] {
  const settings = { path: mcp.path, format: mcp.format, entries: [serverEntry(mcp, [...launch, "mcp"])] };
  if (plugin?.agent === "openclaw") settings.entries.push(openClawPermission());
  if (plugin) return [settings, ...pluginFiles(plugin.agent, plugin.folder, launch)];
  if (!hooks) return [settings];
  const hooked = hooksFile(hooks.agent, hooks.path, launch, options);
  return hooked.path === settings.path
    ? [{ ...settings, entries: [...settings.entries, ...hooked.entries] }]
    : [settings, hooked];
}

function serverEntry({ servers: within, entry }: Agent["mcp"], words: readonly string[]): Entry {
  const place = [...within, "stillroom"];
  const [command = "", ...args] = words;
  const value = entry?.(command, args) ?? { command, args };
  return {
    label: "MCP server",
    within,
    target: shellLine(words),
    addition: (data) => (valueAt(data, place) === undefined ? { place, value } : undefined),
    find(data) {
      const target = shellLine(
        ["command", "cmd", "args"].flatMap((key) => valueAt(data, [...place, key]) ?? []).map(String),
      );
      return OUR_COMMAND.test(target) ? { place, target, isCurrent: target === shellLine(words) } : undefined;
    },
  };
}

/** OpenClaw runs no plugin's hooks on a conversation without it. One that the user has changed is theirs. */
function openClawPermission(): Entry {
  const within: Place = ["plugins", "entries"];
  const place = [...within, "stillroom"];
  const value = { enabled: true, hooks: { allowConversationAccess: true } };
  const target = "the plugin may read prompts and add to them";
  // Parsed objects have no prototype, and a copy has the usual one.
  const isOurs = (data: unknown): boolean => isDeepStrictEqual(structuredClone(valueAt(data, place)), value);
  return {
    label: "permission",
    within,
    target,
    runsNothing: true,
    addition: (data) => (valueAt(data, place) === undefined ? { place, value } : undefined),
    find: (data) => (isOurs(data) ? { place, target, isCurrent: true } : undefined),
  };
}
