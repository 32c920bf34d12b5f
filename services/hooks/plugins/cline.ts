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
  const ready: string[] = [];
  let asking = Promise.resolve();
  /** Cline drops a hook's reply after 3 s, and a plugin after five of those. So what comes late goes with the next reply. */
  async function added(...questions: (() => Promise<string>)[]): Promise<Added> {
    for (const question of questions) asking = asking.then(async () => void ready.push(await question()));
    await Promise.race([asking, new Promise((late) => setTimeout(late, 2400).unref())]);
    const appendContext = ready.splice(0).join("\n").trim();
    return appendContext ? { appendContext } : undefined;
  }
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
        return added(
          () => hooks.opening(session),
          () => hooks.prompt(session, prompt),
        );
      },
      async afterTool({ toolCall: { toolName }, input, result: { output } }: ToolCall): Promise<Added> {
        if (toolName === "editor") return added(() => hooks.toolUsed(session, { file: input.path }));
        if (toolName !== "run_commands" || !Array.isArray(output)) return added();
        const results: CommandResult[] = output;
        const command = results.map(({ query }) => query).join("\n");
        const error = results.flatMap(({ success, result }) => (success ? [] : result)).join("\n");
        return added(() => hooks.toolUsed(session, { command, error }));
      },
      afterRun: () => hooks.notify(session, "turn-end"),
    },
  };
}
