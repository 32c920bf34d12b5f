import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import type { Operations } from "../../mcp/operations.js";
import { instructionFilesOf } from "../../notes/agents.js";
import type { Paths } from "../../notes/paths.js";
import { isPaused } from "../../notes/pause.js";
import type { HookInput } from "./agents/agent.js";
import type { MomentEvent } from "./events.js";

export type MomentRequest = z.input<Operations["moment"]["input"]>;
export type Moment = z.output<Operations["moment"]["output"]>;

/** What matters in a long prompt or log stands at its start or its end, so this much of each is sent. */
const END_CHARS = 10_000;
const MAX_FILES = 1000;

/** Where memory is paused, or where the agent has hooks of its own that would say the same. */
export function isOffFor(paths: Paths, { cwd, startFolder, sessionId, isRunByCursor }: HookInput): boolean {
  const cursorHooks = join(paths.agents.cursor.own, "hooks.json");
  if (isRunByCursor && existsSync(cursorHooks) && readFileSync(cursorHooks, "utf8").includes("--agent cursor"))
    return true;
  return [...new Set([cwd, startFolder])].some((folder) => isPaused(paths, { cwd: folder, sessionId }));
}

/** What the memory is asked at this event, whether the hook came as a command or over HTTP. */
export function momentRequest(event: MomentEvent, agent: string, input: HookInput, project: string): MomentRequest {
  const { sessionId, subagentId } = input;
  // Most of Codex's hooks do not name it, and its transcript does.
  const isCodex = /[/\\]rollout-[^/\\]*$/.test(input.transcript ?? "");
  return {
    event,
    // A subagent has a context of its own: it has not seen what its parent was shown, nor the other way round.
    sessionId: sessionId && subagentId ? `${sessionId}:${subagentId}` : sessionId,
    project,
    cwd: input.cwd,
    instructionFiles: instructionFilesOf(isCodex ? "codex" : agent),
    source: input.source,
    prompt: bothEnds(input.prompt),
    command: bothEnds(input.command),
    files: input.files?.slice(0, MAX_FILES),
    error: bothEnds(input.error),
  };
}

function bothEnds(text: string | undefined): string | undefined {
  return text && text.length > 2 * END_CHARS ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}` : text;
}
