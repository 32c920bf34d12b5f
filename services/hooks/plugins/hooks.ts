import type { execFile as ExecFile } from "node:child_process";
import type { HookEvent } from "../events.js";

// `connect` writes the source of these functions into one file in the agent's folder, which then loads even when
// Stillroom has been moved. So no function in this folder may use an import, or anything else outside itself.

export interface PluginSession {
  id?: string;
  cwd?: string;
}

export interface ToolUse {
  command?: unknown;
  file?: unknown;
  /** What a command printed, if it failed. */
  error?: string;
}

/** Stillroom's hooks, for a plugin. Each gives what the model should be told, or "". None rejects. */
export interface Hooks {
  /** What the session starts with, the first time and after each compaction. */
  opening(session: PluginSession, source?: string): Promise<string>;
  prompt(session: PluginSession, prompt: string): Promise<string>;
  toolUsed(session: PluginSession, use: ToolUse): Promise<string>;
  notify(session: PluginSession, event: "turn-end" | "pre-compact" | "session-end"): Promise<void>;
}

/** `launch` is the words that run `stillroom`. */
export function hooksFor(execFile: typeof ExecFile, launch: readonly string[], agent: string): Hooks {
  const [program = "", ...args] = launch;
  const states = new Map<string | undefined, "started" | "compacted">();

  async function run(event: HookEvent, { id, cwd }: PluginSession, fields: object = {}): Promise<string> {
    try {
      const printed = await new Promise<string>((done) => {
        const words = [...args, "hook", event, "--agent", agent];
        const child = execFile(program, words, { windowsHide: true }, (_, stdout) => done(stdout));
        child.stdin?.on("error", () => {}).end(JSON.stringify({ session_id: id, cwd, ...fields }));
      });
      return JSON.parse(printed).context ?? "";
    } catch {
      return "";
    }
  }

  return {
    async opening(session, source = "startup") {
      const state = states.get(session.id);
      states.set(session.id, "started");
      return state === "started" ? "" : run("session-start", session, { source: state ? "compact" : source });
    },
    prompt: (session, prompt) => run("prompt", session, { prompt }),
    async toolUsed(session, { command, file, error }) {
      if (!command && !file) return "";
      const tool_input = { command, file_path: file };
      const onUse = await run("before-tool", session, { tool_input });
      const onFailure = command && error ? await run("after-failure", session, { tool_input, error }) : "";
      return `${onUse}\n${onFailure}`.trim();
    },
    async notify(session, event) {
      if (event === "pre-compact") states.set(session.id, "compacted");
      if (event === "session-end") states.delete(session.id);
      await run(event, session);
    },
  };
}
