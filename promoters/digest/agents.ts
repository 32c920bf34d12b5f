import { existsSync, readdirSync } from "node:fs";
import { hasPlugin } from "../../notes/agent-plugin.js";
import { AGENT_NAMES, type AgentName } from "../../notes/agents.js";
import type { Settings } from "../../notes/settings/load.js";

/** Those that were read before the ledger kept a list. */
const FIRST_AGENTS: readonly string[] = ["claude-code", "codex", "openclaw", "hermes"];

/**
 * The agents whose sessions are read. `known` are those that Stillroom could read when it first ran here. One that an
 * upgrade added is read only once the person has connected it, or has said so in settings.
 */
export function agentsToRead({ digest, paths }: Settings, known = FIRST_AGENTS): AgentName[] {
  // An agent that is connected in a second folder has a hash after its name.
  const receipts = existsSync(paths.connections) ? readdirSync(paths.connections) : [];
  const isConnected = (name: AgentName): boolean =>
    receipts.some((file) => file.startsWith(`${name}.`) && file.endsWith(".json")) || hasPlugin(paths, name);
  return AGENT_NAMES.filter((name) => digest.agents?.[name] ?? (known.includes(name) || isConnected(name)));
}
