import type { Hooks } from "./hooks.js";

interface Message {
  message: { id: string };
  parts: Record<string, unknown>[];
}

interface ToolCall {
  tool: string;
  sessionID: string;
  args?: { command?: string; filePath?: string };
}

export function openCodePlugin(hooks: Hooks): object {
  return async ({ directory: cwd }: { directory: string }) => ({
    async "chat.message"({ sessionID: id }: { sessionID: string }, { message, parts }: Message): Promise<void> {
      const prompt = parts
        .flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? text : []))
        .join("\n");
      const text = `${await hooks.opening({ id, cwd })}\n${await hooks.prompt({ id, cwd }, prompt)}`.trim();
      // Parts are ordered by their ids. A synthetic one is sent to the model, and not shown.
      const part = { id: `${parts.at(-1)?.id ?? `prt_${message.id}`}s`, sessionID: id, messageID: message.id };
      if (text) parts.push({ ...part, type: "text", text, synthetic: true });
    },
    async "tool.execute.after"(
      { tool, sessionID: id, args }: ToolCall,
      result: { output: string; metadata?: { exit?: number } },
    ): Promise<void> {
      if (!["bash", "edit", "write"].includes(tool)) return;
      const error = result.metadata?.exit ? result.output : undefined;
      const text = await hooks.toolUsed({ id, cwd }, { command: args?.command, file: args?.filePath, error });
      if (text) result.output += `\n\n${text}`;
    },
    async event({ event }: { event: { type: string; properties: { sessionID?: string } } }): Promise<void> {
      if (event.type === "session.idle") await hooks.notify({ id: event.properties.sessionID, cwd }, "turn-end");
      if (event.type === "session.compacted")
        await hooks.notify({ id: event.properties.sessionID, cwd }, "pre-compact");
    },
  });
}
