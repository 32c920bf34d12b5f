export const AGENT_NAMES = ["claude-code", "codex", "cursor", "openclaw", "hermes"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];
