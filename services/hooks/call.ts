import type { z } from "zod";
import type { Operations } from "../../mcp/operations.js";
import { StillroomError } from "../../notes/errors.js";
import type { Environment, Paths } from "../../notes/paths.js";
import { projectOf } from "../../notes/project.js";
import { callRemote, type Remote } from "../../notes/remote.js";
import type { HookInput } from "./agents/agent.js";
import { timeoutMsOf } from "./events.js";
import type { Limit } from "./invocation.js";

/** One call of a command hook: what the agent sent, and what the hook may use. */
export interface HookCall extends Limit {
  agent: string;
  input: HookInput;
  env: Environment;
  paths: Paths;
  remote?: Remote;
}

export const msLeft = ({ deadline }: HookCall): number => Math.max(1, Math.round(deadline - performance.now()));

/** Asks the service, for no longer than the hook has left. */
export async function ask<Name extends keyof Operations>(
  call: HookCall,
  name: Name,
  input: z.input<Operations[Name]["input"]>,
): Promise<z.output<Operations[Name]["output"]>> {
  const { remote, env } = call;
  if (!remote) throw new StillroomError("unavailable", "No service is running.");
  const [waitMs, allowedMs] = [msLeft(call), timeoutMsOf(env)];
  try {
    return (await callRemote(remote, name, input, waitMs)) as z.output<Operations[Name]["output"]>;
  } catch (error) {
    const isLate = error instanceof Error && error.cause instanceof Error && error.cause.name === "AbortError";
    if (!isLate) throw error;
    // The service is not to blame when the hook had used most of its time before it could ask.
    const what =
      waitMs < allowedMs / 2
        ? "This machine was too busy to recall anything"
        : `Stillroom at ${remote.url} did not answer`;
    throw new StillroomError(
      "unavailable",
      `${what} in the hook's ${allowedMs / 1000} s. STILLROOM_HOOK_TIMEOUT_MS allows longer.`,
    );
  }
}

/** The session's project, by the name that the memory has for it. */
export async function projectName(call: HookCall): Promise<string> {
  const { paths, remote, input } = call;
  const { name, key } = await projectOf(paths, input.startFolder);
  if (!remote?.isElsewhere) return name;
  const { nameOnServer } = await import("../../promoters/digest/outbox.js");
  return (await nameOnServer(paths, remote, name)) ?? (await ask(call, "nameProject", { name, key })).project;
}
