import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AGENT_NAMES, AGENT_TITLES, type AgentName } from "../../notes/agents.js";
import type { Environment, Paths } from "../../notes/paths.js";
import type { HookAgentName } from "../../services/hooks/agents/table.js";
import { type Format, type Place, valueAt } from "../edit/format.js";
import { json } from "../edit/json.js";
import { toml } from "../edit/toml.js";
import { yaml } from "../edit/yaml.js";
import type { PluginAgentName } from "./plugin-files.js";

/** Where an agent keeps what Stillroom adds. */
export interface Agent {
  title: string;
  mcp: {
    path: string;
    format: Format;
    servers: Place;
    /** The server's entry, where that is more than `{ command, args }`. */
    entry?(command: string, args: string[]): object;
  };
  hooks?: { path: string; agent: HookAgentName };
  /** For an agent that loads code in place of running hooks: the folder that it looks in. */
  plugin?: { folder: string; agent: PluginAgentName };
  /** What is left for the user to do. */
  next: string;
}

const READY = "Its next session starts with its memory.";
const RESTART = "Restart it.";

export function agentsOf(paths: Paths, env: Environment): Record<AgentName, Agent> {
  const at = (name: AgentName, ...inner: string[]): string => join(paths.agents[name].own, ...inner);
  const mcpServers = (path: string): Agent["mcp"] => ({ path, format: json, servers: ["mcpServers"] });
  const clineServers = join(env.CLINE_DATA_DIR || at("cline", "data"), "settings", "cline_mcp_settings.json");
  const agents: Record<AgentName, Omit<Agent, "title">> = {
    "claude-code": {
      mcp: mcpServers(join(env.CLAUDE_CONFIG_DIR || paths.home, ".claude.json")),
      hooks: { path: at("claude-code", "settings.json"), agent: "claude-code" },
      next: READY,
    },
    codex: {
      mcp: { path: at("codex", "config.toml"), format: toml, servers: ["mcp_servers"] },
      hooks: { path: at("codex", "hooks.json"), agent: "codex" },
      next: "Start it anew, and trust the hooks when it asks.",
    },
    cursor: {
      mcp: mcpServers(at("cursor", "mcp.json")),
      hooks: { path: at("cursor", "hooks.json"), agent: "cursor" },
      next: RESTART,
    },
    copilot: {
      mcp: {
        ...mcpServers(at("copilot", "mcp-config.json")),
        entry: (command, args) => ({ command, args, tools: ["*"] }),
      },
      hooks: { path: at("copilot", "hooks", "stillroom.json"), agent: "copilot" },
      next: READY,
    },
    gemini: {
      mcp: mcpServers(at("gemini", "settings.json")),
      hooks: { path: at("gemini", "settings.json"), agent: "gemini" },
      next: "Its next session in a trusted folder starts with its memory.",
    },
    opencode: {
      mcp: {
        path: openCodeSettings(at("opencode")),
        format: json,
        servers: ["mcp"],
        entry: (command, args) => ({ type: "local", command: [command, ...args] }),
      },
      plugin: { folder: at("opencode", "plugins"), agent: "opencode" },
      next: RESTART,
    },
    cline: {
      mcp: mcpServers(env.CLINE_MCP_SETTINGS_PATH || clineServers),
      plugin: { folder: at("cline", "plugins"), agent: "cline" },
      next: RESTART,
    },
    openclaw: {
      mcp: {
        path: env.OPENCLAW_CONFIG_PATH || at("openclaw", "openclaw.json"),
        format: json,
        servers: ["mcp", "servers"],
      },
      plugin: { folder: at("openclaw", "extensions", "stillroom"), agent: "openclaw" },
      next: "Restart it. If you keep a list in plugins.allow, add stillroom.",
    },
    hermes: {
      mcp: { path: at("hermes", "config.yaml"), format: yaml, servers: ["mcp_servers"] },
      hooks: { path: at("hermes", "config.yaml"), agent: "hermes" },
      next: "Restart it, and allow the hooks when it asks.",
    },
    pi: {
      mcp: { ...mcpServers(at("pi", "mcp.json")), entry: (command, args) => ({ command, args, exposure: "direct" }) },
      plugin: { folder: at("pi", "extensions"), agent: "pi" },
      next: READY,
    },
    // Goose has hooks, and shows the model nothing that they print.
    goose: {
      mcp: {
        path: at("goose", "config.yaml"),
        format: yaml,
        servers: ["extensions"],
        entry: (cmd, args) => ({ name: "stillroom", type: "stdio", enabled: true, cmd, args }),
      },
      next: RESTART,
    },
  };
  const titled = AGENT_NAMES.map((name) => [name, { title: AGENT_TITLES[name], ...agents[name] }]);
  return Object.fromEntries(titled);
}

/** OpenCode merges both files. The entry goes in the one that wins, unless it was put in the other before that existed. */
function openCodeSettings(folder: string): string {
  const [plain, commented] = [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
  if (!existsSync(commented)) return plain;
  try {
    return valueAt(json.parse(readFileSync(plain, "utf8")), ["mcp", "stillroom"]) ? plain : commented;
  } catch {
    return commented;
  }
}

/** The agents that have been used in this HOME. Claude Code's own folder proves nothing, since notes are kept there. */
export function agentsFound(paths: Paths, env: Environment): AgentName[] {
  const agents = agentsOf(paths, env);
  return AGENT_NAMES.filter((name) => {
    const { own, sessions } = paths.agents[name];
    const { mcp, hooks } = agents[name];
    const signs = [...sessions, mcp.path, name === "claude-code" ? hooks?.path : own];
    return signs.some((path) => path && existsSync(path));
  });
}
