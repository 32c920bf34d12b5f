import { join } from "node:path";

/** Every agent that is read and can be connected, by its name in commands and in a digest's `source`. */
export const AGENT_TITLES = {
  "claude-code": "Claude Code",
  codex: "Codex",
  cursor: "Cursor",
  copilot: "Copilot CLI",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  cline: "Cline",
  openclaw: "OpenClaw",
  hermes: "Hermes",
  pi: "pi",
  goose: "Goose",
} as const;

export type AgentName = keyof typeof AGENT_TITLES;

export const AGENT_NAMES = Object.keys(AGENT_TITLES) as AgentName[];

export const isAgentName = (name: string): name is AgentName => Object.hasOwn(AGENT_TITLES, name);

export const INSTRUCTION_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] as const;

export type InstructionFile = (typeof INSTRUCTION_FILES)[number];

/** The agent loads the first of these that a project's folder has. */
export function instructionFilesOf(agent: string): InstructionFile[] {
  if (agent === "claude-code") return ["CLAUDE.md", "AGENTS.md"];
  if (agent === "gemini") return ["GEMINI.md"];
  return ["copilot", "opencode", "pi", "hermes"].includes(agent) ? ["AGENTS.md", "CLAUDE.md"] : ["AGENTS.md"];
}

/** The variables that move a folder of Stillroom's or of an agent's out of HOME. */
export const FOLDER_VARIABLE =
  /^(?:XDG_(?:CONFIG|DATA|CACHE)_HOME|APPDATA|(?:CLAUDE|CURSOR)_CONFIG_DIR|(?:CODEX|COPILOT|GEMINI_CLI|HERMES)_HOME|OPENCLAW_(?:STATE_DIR|HOME|PROFILE|CONFIG_PATH)|OPENCODE_(?:CONFIG_DIR|DB)|CLINE_(?:(?:SESSION_)?DATA_)?DIR|CLINE_MCP_SETTINGS_PATH|PI_CODING_AGENT_(?:SESSION_)?DIR|GOOSE_PATH_ROOT)$/;

export interface AgentFolders {
  /** Holds its settings. */
  own: string;
  /** Where its sessions lie, the usual place first. */
  sessions: [string, ...string[]];
}

/** VS Code and the editors made from it, in any of which Cline may be installed. */
const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

/** Each agent's folders, moved by the same variables that move them for the agent. */
export function agentFolders(env: Readonly<NodeJS.ProcessEnv>, home: string): Record<AgentName, AgentFolders> {
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const data = env.XDG_DATA_HOME || join(home, ".local", "share");
  const appData = process.platform === "darwin" ? join(home, "Library", "Application Support") : env.APPDATA || config;
  const storageOf = (editor: string): string => join(appData, editor, "User", "globalStorage");
  const within = (own: string, inner = ""): AgentFolders => ({ own, sessions: [join(own, inner)] });

  const claude = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  const cursor = env.CURSOR_CONFIG_DIR || join(home, ".cursor");
  const cline = env.CLINE_DIR || join(home, ".cline");
  const clineTasks = EDITORS.map((editor) => join(storageOf(editor), "saoudrizwan.claude-dev"));
  const pi = env.PI_CODING_AGENT_DIR || join(home, ".pi", "agent");
  const profile = /^(?:default)?$/i.test(env.OPENCLAW_PROFILE ?? "") ? "" : `-${env.OPENCLAW_PROFILE}`;
  const goose = env.GOOSE_PATH_ROOT || (env.APPDATA && join(env.APPDATA, "Block", "goose"));
  return {
    "claude-code": { own: claude, sessions: [join(claude, "projects"), join(home, ".config", "claude", "projects")] },
    codex: within(env.CODEX_HOME || join(home, ".codex")),
    cursor: { own: cursor, sessions: [join(cursor, "projects"), storageOf("Cursor")] },
    copilot: within(env.COPILOT_HOME || join(home, ".copilot"), "session-state"),
    gemini: within(join(env.GEMINI_CLI_HOME || home, ".gemini"), "tmp"),
    opencode: { own: env.OPENCODE_CONFIG_DIR || join(config, "opencode"), sessions: [join(data, "opencode")] },
    cline: {
      own: cline,
      sessions: [
        env.CLINE_SESSION_DATA_DIR || join(env.CLINE_DATA_DIR || join(cline, "data"), "sessions"),
        ...clineTasks,
      ],
    },
    openclaw: within(env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || home, `.openclaw${profile}`), "agents"),
    hermes: within(env.HERMES_HOME || join(home, ".hermes")),
    pi: { own: pi, sessions: [env.PI_CODING_AGENT_SESSION_DIR || join(pi, "sessions")] },
    goose: {
      own: goose ? join(goose, "config") : join(config, "goose"),
      sessions: [join(goose ? join(goose, "data") : join(data, "goose"), "sessions")],
    },
  };
}
