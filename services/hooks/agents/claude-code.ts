import { basename, dirname, resolve } from "node:path";
import { HOOK_EVENTS } from "../events.js";
import { type HookAgent, type HookInput, type Payload, type Reply, textAt } from "./agent.js";

export const claudeCode: HookAgent = {
  subscriptions: [
    { event: "session-start", name: "SessionStart" },
    { event: "subagent-start", name: "SubagentStart", canPost: true },
    { event: "prompt", name: "UserPromptSubmit", canPost: true },
    {
      event: "before-tool",
      name: "PreToolUse",
      matcher: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
      canPost: true,
    },
    { event: "after-failure", name: "PostToolUseFailure", matcher: "Bash|PowerShell", canPost: true },
    { event: "pre-compact", name: "PreCompact" },
    { event: "session-end", name: "SessionEnd" },
  ],

  read(_event, sent, env) {
    if (sent.is_interrupt === true) return undefined;
    const input = commonInput(sent);
    const file = textAt(sent.tool_input, "file_path") ?? textAt(sent.tool_input, "notebook_path");
    return {
      ...input,
      isRunByCursor: "cursor_version" in sent,
      startFolder: env.CLAUDE_PROJECT_DIR || (folderOfTranscript(input) ?? input.cwd),
      command: textAt(sent.tool_input, "command"),
      files: file ? [resolve(input.cwd, file)] : undefined,
      error: textAt(sent, "error"),
    };
  },

  write: (event, reply) => commonOutput(HOOK_EVENTS[event], reply),
};

/** The fields that other agents have taken over from Claude Code. */
export function commonInput(sent: Payload): HookInput {
  const cwd = textAt(sent, "cwd") ?? process.cwd();
  return {
    sessionId: textAt(sent, "session_id"),
    subagentId: textAt(sent, "agent_id"),
    transcript: textAt(sent, "transcript_path"),
    cwd,
    startFolder: cwd,
    source: textAt(sent, "source"),
    prompt: textAt(sent, "prompt"),
  };
}

export function commonOutput(hookEventName: string, { context, warning }: Reply): object | undefined {
  if (!context && !warning) return undefined;
  const hookSpecificOutput = context ? { hookEventName, additionalContext: context } : undefined;
  return { hookSpecificOutput, systemMessage: warning || undefined };
}

/** An HTTP hook is not told CLAUDE_PROJECT_DIR, but the transcript's folder is named after it. */
function folderOfTranscript({ transcript, cwd }: HookInput): string | undefined {
  const name = transcript && basename(dirname(transcript));
  for (let folder = cwd; name && folder !== dirname(folder); folder = dirname(folder)) {
    if (folder.replace(/[^A-Za-z0-9]/g, "-") === name) return folder;
  }
  return undefined;
}
