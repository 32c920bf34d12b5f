import { resolve } from "node:path";
import type { HookEvent } from "../events.js";
import { type HookAgent, type HookInput, textAt } from "./agent.js";
import { claudeCode, commonInput, commonOutput } from "./claude-code.js";

// These agents take a lesson about a tool only after it has run, so `before-tool` is hooked there too. The model sees
// it beside the tool's result, as it does in Claude Code. They share a module, since each one costs every hook time.

function withTool(input: HookInput, args: unknown): HookInput {
  const file = textAt(args, "file_path") ?? textAt(args, "path");
  return { ...input, command: textAt(args, "command"), files: file ? [resolve(input.cwd, file)] : undefined };
}

/** After a command that succeeded there is nothing to act on. */
function withError(event: HookEvent, input: HookInput, error: string | undefined): HookInput | undefined {
  if (event !== "after-failure") return input;
  return error ? { ...input, error } : undefined;
}

const GEMINI_EVENTS: Partial<Record<HookEvent, string>> = { "session-start": "SessionStart", prompt: "BeforeAgent" };

export const gemini: HookAgent = {
  // Its PreCompress fires before every request, whether or not anything is compressed.
  subscriptions: [
    { event: "session-start", name: "SessionStart" },
    { event: "prompt", name: "BeforeAgent" },
    { event: "before-tool", name: "AfterTool", matcher: "^(run_shell_command|write_file|replace)$" },
    { event: "after-failure", name: "AfterTool", matcher: "^run_shell_command$" },
    { event: "turn-end", name: "AfterAgent" },
    { event: "session-end", name: "SessionEnd" },
  ],
  read(event, sent) {
    const input = withTool(commonInput(sent), sent.tool_input);
    // With `--prompt`, what the session started with is put before the person's words.
    const prompt = input.prompt?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, "");
    const failed = /^Exit Code: [1-9]/m.test(textAt(sent.tool_response, "llmContent") ?? "");
    const error = /^Output: (.*)^Exit Code: /ms.exec(textAt(sent.tool_response, "llmContent") ?? "")?.[1];
    return withError(event, { ...input, prompt }, failed ? error : undefined);
  },
  write: (event, reply) => commonOutput(GEMINI_EVENTS[event] ?? "AfterTool", reply),
};

export const copilot: HookAgent = {
  // Its preToolUse could take the lesson, but a hook there that fails to start may deny the tool.
  subscriptions: [
    { event: "session-start", name: "sessionStart" },
    { event: "prompt", name: "userPromptSubmitted" },
    { event: "before-tool", name: "postToolUse", matcher: "bash|powershell|create|edit" },
    { event: "after-failure", name: "postToolUse", matcher: "bash|powershell" },
    { event: "turn-end", name: "agentStop" },
    { event: "pre-compact", name: "preCompact" },
    { event: "session-end", name: "sessionEnd" },
  ],
  read(event, sent) {
    const input = {
      ...commonInput(sent),
      sessionId: textAt(sent, "sessionId"),
      transcript: textAt(sent, "transcriptPath"),
    };
    const error = /^(.*)<[^<>]*with exit code -?[1-9]\d*>\s*$/s.exec(textAt(sent.toolResult, "textResultForLlm") ?? "");
    return withError(event, withTool(input, sent.toolArgs), error?.[1]);
  },
  write: (_, { context }) => (context ? { additionalContext: context } : undefined),
};

export const cursor: HookAgent = {
  subscriptions: [
    { event: "session-start", name: "sessionStart" },
    { event: "prompt", name: "beforeSubmitPrompt" },
    { event: "before-tool", name: "postToolUse", matcher: "^(Shell|Write)$" },
    { event: "after-failure", name: "postToolUseFailure", matcher: "^Shell$" },
    { event: "turn-end", name: "stop" },
    { event: "pre-compact", name: "preCompact" },
    { event: "session-end", name: "sessionEnd" },
  ],
  read(event, sent) {
    // Its hooks run in its own folder, and a window may have no project open.
    const startFolder = textAt(sent.workspace_roots, "0");
    if (!startFolder || sent.is_interrupt === true) return undefined;
    const cwd = textAt(sent, "cwd") ?? startFolder;
    // No transcript is named, since the editor's database may have a better copy of the chat.
    const input = { sessionId: textAt(sent, "conversation_id"), cwd, startFolder, prompt: textAt(sent, "prompt") };
    return withError(event, withTool(input, sent.tool_input), textAt(sent, "error_message"));
  },
  write: (_, { context }) => (context ? { additional_context: context } : undefined),
};

export const hermes: HookAgent = {
  // Only pre_llm_call can add to what the model is told, and on_session_end comes after every turn.
  subscriptions: [
    { event: "session-start", name: "pre_llm_call" },
    { event: "prompt", name: "pre_llm_call" },
    { event: "turn-end", name: "on_session_end" },
    { event: "session-end", name: "on_session_finalize" },
  ],
  read(event, sent) {
    const extra = Object(sent.extra);
    // With a sender it came through a chat channel, where anyone may be writing.
    if (extra.sender_id || (event === "session-start" && !extra.is_first_turn)) return undefined;
    return { ...commonInput(sent), prompt: textAt(extra, "user_message") };
  },
  write: (_, { context }) => (context ? { context } : undefined),
};

/** An agent whose hooks a plugin of Stillroom's runs. That sends Claude Code's fields, and takes the reply as it is. */
export const throughPlugin: HookAgent = {
  subscriptions: [],
  read: (event, sent) => claudeCode.read(event, sent, {}),
  write: (_, reply) => reply,
};
