import type { Hooks, PluginSession } from "./hooks.js";

interface Context {
  cwd: string;
  sessionManager: { getSessionId(): string };
}

interface ToolResult {
  toolName: string;
  input: { command?: string; path?: string };
  content: { type: string; text?: string }[];
  structuredContent?: unknown;
  isError: boolean;
}

interface Pi {
  on<Event>(name: string, handle: (event: Event, context: Context) => Promise<unknown>): void;
}

export function piPlugin(hooks: Hooks): object {
  const sessionOf = ({ cwd, sessionManager }: Context): PluginSession => ({ id: sessionManager.getSessionId(), cwd });
  return (pi: Pi) => {
    pi.on("before_agent_start", async ({ prompt = "" }: { prompt?: string }, context) => {
      const session = sessionOf(context);
      const content = `${await hooks.opening(session)}\n${await hooks.prompt(session, prompt)}`.trim();
      return content ? { message: { customType: "stillroom", content, display: false } } : undefined;
    });
    pi.on("tool_result", async ({ toolName, input, content, structuredContent, isError }: ToolResult, context) => {
      if (!["bash", "powershell", "edit", "write"].includes(toolName)) return undefined;
      const error = isError ? content.map(({ text }) => text).join("\n") : undefined;
      const text = await hooks.toolUsed(sessionOf(context), { command: input.command, file: input.path, error });
      return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
    });
    pi.on("agent_end", (_, context) => hooks.notify(sessionOf(context), "turn-end"));
    pi.on("session_compact", (_, context) => hooks.notify(sessionOf(context), "pre-compact"));
    pi.on("session_shutdown", (_, context) => hooks.notify(sessionOf(context), "session-end"));
  };
}
