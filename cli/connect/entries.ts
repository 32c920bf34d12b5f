import { HOOK_EVENTS } from "../../services/hooks/events.js";
import { shellLine } from "../../services/install.js";
import { type Format, type Place, valueAt } from "../edit/format.js";
import { json } from "../edit/json.js";
import type { Agent } from "./agents.js";

/** One thing that Stillroom puts in an agent's settings. */
export interface Entry {
  label: string;
  /** The container that it goes in. */
  within: Place;
  /** What it runs, as a line for a shell. */
  command: string;
  /** What to add to a document that lacks it. Nothing where the user has an entry of their own in its place. */
  addition(data: unknown): { place: Place; value: unknown } | undefined;
  /** The entry as any installation of Stillroom wrote it. */
  find(data: unknown): { place: Place; command: string } | undefined;
}

export interface SettingsFile {
  path: string;
  format: Format;
  entries: Entry[];
}

const OUR_COMMAND = /[/\\]dist[/\\]services[/\\]cli[/\\]main\.js['"]? (?:mcp|hook)\b/;
/** Past a hook's own limit. It also lifts Claude Code's 1.5 s for the end of a session, and is the most that Codex takes. */
const timeoutOf = (event: string): number => (event === "session-start" ? 10 : 3);

/** The files of an agent and what belongs in each. `launch` is the words that run `stillroom`. */
export function filesOf({ mcp, hooks }: Agent, launch: readonly string[]): SettingsFile[] {
  const server = { ...mcp, entries: [serverEntry(mcp.servers, [...launch, "mcp"])] };
  const entries = Object.entries(HOOK_EVENTS).map(([event, name]) =>
    hookEntry(name, shellLine([...launch, "hook", event]), timeoutOf(event)),
  );
  return hooks ? [server, { path: hooks, format: json, entries }] : [server];
}

function serverEntry(within: Place, words: readonly string[]): Entry {
  const place = [...within, "stillroom"];
  const [command, ...args] = words;
  return {
    label: "MCP server",
    within,
    command: shellLine(words),
    addition: (data) => (valueAt(data, place) === undefined ? { place, value: { command, args } } : undefined),
    find(data) {
      const command = shellLine(["command", "args"].flatMap((key) => valueAt(data, [...place, key])).map(String));
      return OUR_COMMAND.test(command) ? { place, command } : undefined;
    },
  };
}

function hookEntry(event: string, command: string, timeout: number): Entry {
  const within = ["hooks", event];
  const listAt = (data: unknown, place: Place): unknown[] => [valueAt(data, place) ?? []].flat();
  return {
    label: `${event} hook`,
    within,
    command,
    // Last, since Codex knows the hooks that the user has trusted by their places.
    addition: (data) => ({
      place: [...within, listAt(data, within).length],
      value: { hooks: [{ type: "command", command, timeout }] },
    }),
    find(data) {
      const places = listAt(data, within).flatMap((group, nth) =>
        listAt(group, ["hooks"]).map((_, inner) => [...within, nth, "hooks", inner]),
      );
      const found = places
        .map((place) => ({ place, command: String(valueAt(data, [...place, "command"])) }))
        .find(({ command }) => OUR_COMMAND.test(command));
      const group = found?.place.slice(0, -2) ?? [];
      // The user may have put a hook of their own beside it.
      return found && listAt(data, [...group, "hooks"]).length === 1 ? { ...found, place: group } : found;
    },
  };
}
