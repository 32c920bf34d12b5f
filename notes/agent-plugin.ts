import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { AgentName } from "./agents.js";
import type { Paths } from "./paths.js";
import { decodeText } from "./text.js";

/** The plugin, and the marketplace that it comes from. */
const ID = "stillroom@stillroom";

/** Whether the agent has the plugin from this repository's `plugins` folder, which does what `connect` would. */
export function hasPlugin(paths: Paths, name: AgentName): boolean {
  const { own } = paths.agents[name];
  const textOf = (file: string): string => decodeText(readFileSync(join(own, file)));
  try {
    if (name === "claude-code") return JSON.parse(textOf("settings.json")).enabledPlugins?.[ID] === true;
    if (name === "codex") return Object(parseToml(textOf("config.toml")).plugins)[ID]?.enabled === true;
    return name === "gemini" && existsSync(join(own, "extensions", "stillroom"));
  } catch {
    // Settings that are missing or broken enable nothing.
    return false;
  }
}
