import type { Hooks, PluginSession } from "./hooks.js";

interface Message {
  role: string;
  content: { text?: string }[];
}

interface ToolCall {
  toolCall: { toolName: string };
  input: { path?: string };
  result: { output: unknown };
}

interface CommandResult {
  query: string;
  result: string;
  success: boolean;
}

type Added = { appendContext: string } | undefined;

export function clinePlugin(hooks: Hooks): object {
  const session: PluginSession = {};
  const added = (...texts: string[]): Added =>
    texts.some(Boolean) ? { appendContext: texts.join("\n").trim() } : undefined;
  return {
    name: "stillroom",
    manifest: { capabilities: ["hooks"] },
    setup(_: unknown, context: { session?: { sessionId?: string }; workspaceInfo?: { rootPath?: string } }): void {
      session.id = context.session?.sessionId;
      session.cwd = context.workspaceInfo?.rootPath;
    },
    hooks: {
      async beforeRun({ snapshot }: { snapshot: { messages: Message[] } }): Promise<Added> {
        const blocks = snapshot.messages.findLast(({ role }) => role === "user")?.content ?? [];
        const prompt = blocks.map(({ text }) => text?.replace(/<\/?user_input[^>]*>/g, "")).join("\n");
        return added(await hooks.opening(session), await hooks.prompt(session, prompt));
      },
      async afterTool({ toolCall: { toolName }, input, result: { output } }: ToolCall): Promise<Added> {
        if (toolName === "editor") return added(await hooks.toolUsed(session, { file: input.path }));
        if (toolName !== "run_commands" || !Array.isArray(output)) return undefined;
        const results: CommandResult[] = output;
        const command = results.map(({ query }) => query).join("\n");
        const error = results.flatMap(({ success, result }) => (success ? [] : result)).join("\n");
        return added(await hooks.toolUsed(session, { command, error }));
      },
      afterRun: () => hooks.notify(session, "turn-end"),
    },
  };
}
