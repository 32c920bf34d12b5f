import type { Settings } from "../../../notes/settings/load.js";
import type { Completion, Prompt } from "../backend.js";
import type { Ended, Invocation } from "../program.js";

export type RunAgent = (invocation: Invocation) => Promise<Ended>;

/** How to have a coding agent answer one question, with no tools, hooks, MCP servers or memory, and no session kept. */
export interface WriterAgent {
  title: string;
  /** Its command. */
  program: string;
  /** Looks at the installation once, and gives the way to ask it. */
  prepare(run: RunAgent, settings: Settings, signal?: AbortSignal): Promise<Exchange>;
}

export interface Exchange {
  invocation(prompt: Prompt): Invocation;
  /** The reply, or the agent's words for why there is none. Undefined if the output is neither. */
  read(stdout: string): Completion | { refusal: string } | undefined;
}
