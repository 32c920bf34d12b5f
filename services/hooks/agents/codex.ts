import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { HOOK_EVENTS } from "../events.js";
import { type HookAgent, textAt } from "./agent.js";
import { commonInput, commonOutput } from "./claude-code.js";

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** Holds the record of the last command, with its output. */
const TAIL_BYTES = 256 * 1024;

export const codex: HookAgent = {
  // Codex asks the person to trust a hook again when its command changes, so only those name the agent that must.
  subscriptions: [
    { event: "session-start", name: "SessionStart" },
    { event: "subagent-start", name: "SubagentStart" },
    { event: "prompt", name: "UserPromptSubmit" },
    { event: "before-tool", name: "PreToolUse", matcher: "Bash|apply_patch", namesAgent: true },
    { event: "after-failure", name: "PostToolUse", matcher: "Bash", namesAgent: true },
    { event: "turn-end", name: "Stop" },
    { event: "pre-compact", name: "PreCompact" },
    { event: "session-end", name: "SessionEnd" },
  ],

  read(event, sent) {
    const input = commonInput(sent);
    const command = textAt(sent.tool_input, "command");
    if (event === "after-failure") {
      const error = textAt(sent, "tool_response");
      return error && !succeeded(input.transcript, textAt(sent, "tool_use_id"))
        ? { ...input, command, error }
        : undefined;
    }
    // A patch comes as its tool's command, or inside a shell command that calls apply_patch.
    const files = [...(command ?? "").matchAll(PATCHED_FILE)].map(([, file = ""]) => resolve(input.cwd, file.trim()));
    return files.length > 0 ? { ...input, files } : { ...input, command };
  },

  write: (event, reply) => commonOutput(event === "after-failure" ? "PostToolUse" : HOOK_EVENTS[event], reply),
};

/** Codex tells its hooks a command's output and not its status, which only the transcript has. Unknown counts as failed. */
function succeeded(transcript: string | undefined, callId: string | undefined): boolean {
  if (!transcript || !callId) return false;
  const lines = tailOf(transcript).split("\n");
  return lines.some((line) => line.includes(`"id":"${callId}"`) && /"exit_code":0\b/.test(line));
}

function tailOf(path: string): string {
  try {
    const file = openSync(path, "r");
    const tail = Buffer.allocUnsafe(TAIL_BYTES);
    const length = readSync(file, tail, 0, TAIL_BYTES, Math.max(0, fstatSync(file).size - TAIL_BYTES));
    closeSync(file);
    return tail.toString("utf8", 0, length);
  } catch {
    return "";
  }
}
