import { join } from "node:path";
import type { Environment, Paths } from "../../notes/paths.js";
import type { HookAgentName } from "../../services/hooks/agents/table.js";
import type { Format } from "../edit/format.js";
import { json } from "../edit/json.js";
import { toml } from "../edit/toml.js";
import { yaml } from "../edit/yaml.js";
import type { AgentName } from "./names.js";

/** Where an agent keeps what Stillroom adds. */
export interface Agent {
  title: string;
  mcp: { path: string; format: Format; servers: string[] };
  /** A JSON file, in the shape that Claude Code and Codex share. */
  hooks?: { path: string; agent: HookAgentName };
  /** What is left for the user to do. */
  next: string;
}

export function agentsOf(paths: Paths, env: Environment): Record<AgentName, Agent> {
  return {
    "claude-code": {
      title: "Claude Code",
      mcp: { path: join(env.CLAUDE_CONFIG_DIR || paths.home, ".claude.json"), format: json, servers: ["mcpServers"] },
      hooks: { path: join(paths.claude, "settings.json"), agent: "claude-code" },
      next: "Its next session starts with its memory.",
    },
    codex: {
      title: "Codex",
      mcp: { path: join(paths.codex, "config.toml"), format: toml, servers: ["mcp_servers"] },
      hooks: { path: join(paths.codex, "hooks.json"), agent: "codex" },
      next: "Start it anew, and trust the hooks when it asks.",
    },
    cursor: {
      title: "Cursor",
      mcp: { path: join(paths.home, ".cursor", "mcp.json"), format: json, servers: ["mcpServers"] },
      next: "Restart it.",
    },
    openclaw: {
      title: "OpenClaw",
      mcp: { path: join(paths.openclaw, "openclaw.json"), format: json, servers: ["mcp", "servers"] },
      next: "Restart it.",
    },
    hermes: {
      title: "Hermes",
      mcp: { path: join(paths.hermes, "config.yaml"), format: yaml, servers: ["mcp_servers"] },
      next: "Restart it.",
    },
  };
}
