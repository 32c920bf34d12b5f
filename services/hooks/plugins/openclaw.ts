import type { Hooks, PluginSession } from "./hooks.js";

interface Context {
  sessionId?: string;
  workspaceDir?: string;
  trigger?: string;
  /** Set when the message came through a chat channel. */
  senderId?: string;
}

interface OpenClaw {
  on<Event>(name: string, handle: (event: Event, context: Context) => Promise<unknown>): void;
}

export function openClawPlugin(hooks: Hooks): object {
  const sessionOf = ({ sessionId, workspaceDir }: Context): PluginSession => ({ id: sessionId, cwd: workspaceDir });
  // OpenClaw builds its system prompt anew for each turn, so the opening is kept and given every time.
  const openings = new Map<string | undefined, string>();
  return {
    id: "stillroom",
    name: "Stillroom",
    register(api: OpenClaw): void {
      api.on("before_prompt_build", async (event: { prompt: string; currentUserMessage?: string }, context) => {
        // Anyone may be writing in a channel, and a heartbeat asks nothing.
        if (context.senderId || context.trigger === "heartbeat") return undefined;
        const session = sessionOf(context);
        const opening = (await hooks.opening(session, "clear")) || openings.get(session.id) || "";
        openings.set(session.id, opening);
        const recalled = await hooks.prompt(session, event.currentUserMessage ?? event.prompt);
        return { appendSystemContext: opening || undefined, prependContext: recalled || undefined };
      });
      api.on("agent_end", (_, context) => hooks.notify(sessionOf(context), "turn-end"));
      api.on("before_compaction", (_, context) => hooks.notify(sessionOf(context), "pre-compact"));
      api.on("session_end", (_, context) => {
        openings.delete(context.sessionId);
        return hooks.notify(sessionOf(context), "session-end");
      });
    },
  };
}
