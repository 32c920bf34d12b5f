import type { Environment } from "../../../notes/paths.js";
import type { HookEvent } from "../events.js";

/** What an agent sent to a hook, in the same words for every agent. */
export interface HookInput {
  sessionId?: string;
  /** Cursor also runs the hooks in Claude Code's settings. */
  isRunByCursor?: boolean;
  /** Set when the event is a subagent's. */
  subagentId?: string;
  transcript?: string;
  cwd: string;
  /** Where the session began, which decides its project. The agent may have changed folders since. */
  startFolder: string;
  /** Why the session starts: `startup`, `resume`, `compact` and so on. */
  source?: string;
  prompt?: string;
  command?: string;
  /** Absolute paths. */
  files?: string[];
  /** What a failed command printed. */
  error?: string;
}

export interface Reply {
  /** For the model. */
  context?: string;
  /** For the person. */
  warning?: string;
}

/** One hook in an agent's settings. */
export interface Subscription {
  event: HookEvent;
  /** The agent's name for the event. */
  name: string;
  /** The tools that it is for. */
  matcher?: string;
  /** Its command says `--agent`, since the default, Claude Code's module, would misread it. So it is for every agent but Codex. */
  namesAgent?: boolean;
  /** The agent can post it to the running service, and so start no process. */
  canPost?: boolean;
}

export type Payload = Record<string, unknown>;

/** How one agent talks to its hooks. A command hook waits for these modules, so they import next to nothing. */
export interface HookAgent {
  subscriptions: readonly Subscription[];
  /** Undefined when there is nothing to act on, as after a command that succeeded. */
  read(event: HookEvent, sent: Payload, env: Environment): HookInput | undefined;
  /** What to print, if anything. It never holds a decision: a hook neither blocks nor approves. */
  write(event: HookEvent, reply: Reply): object | undefined;
}

/** A field of an object, if it is text and not empty. */
export function textAt(object: unknown, key: string): string | undefined {
  const value: unknown = typeof object === "object" && object !== null ? Reflect.get(object, key) : undefined;
  return (typeof value === "string" && value) || undefined;
}
