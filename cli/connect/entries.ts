import { shellLine } from "../../services/install.js";
import { type Place, valueAt } from "../edit/format.js";
import { json } from "../edit/json.js";
import type { Agent } from "./agents.js";
import { type Entry, OUR_COMMAND, type SettingsFile } from "./entry.js";
import { type HookOptions, hookEntries } from "./hook-entries.js";

/** The files of an agent and what belongs in each. `launch` is the words that run `stillroom`. */
export function filesOf({ mcp, hooks }: Agent, launch: readonly string[], options: HookOptions = {}): SettingsFile[] {
  const server = { ...mcp, entries: [serverEntry(mcp.servers, [...launch, "mcp"])] };
  if (!hooks) return [server];
  return [server, { path: hooks.path, format: json, entries: hookEntries(hooks.agent, launch, options) }];
}

function serverEntry(within: Place, words: readonly string[]): Entry {
  const place = [...within, "stillroom"];
  const [command, ...args] = words;
  return {
    label: "MCP server",
    within,
    target: shellLine(words),
    addition: (data) => (valueAt(data, place) === undefined ? { place, value: { command, args } } : undefined),
    find(data) {
      const target = shellLine(["command", "args"].flatMap((key) => valueAt(data, [...place, key])).map(String));
      return OUR_COMMAND.test(target) ? { place, target, isCurrent: target === shellLine(words) } : undefined;
    },
  };
}
