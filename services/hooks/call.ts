import type { z } from "zod";
import type { Operations } from "../../memory/operations.js";
import { StillroomError } from "../../notes/errors.js";
import type { Environment, Paths } from "../../notes/paths.js";
import { projectOf } from "../../notes/project.js";
import { callRemote, type Remote } from "../../notes/remote.js";
import { nameOnServer } from "../../promoters/digest/outbox.js";

/** One firing of a hook: what the agent sent, and what it may use. */
export interface Firing {
  env: Environment;
  paths: Paths;
  remote?: Remote;
  sessionId?: string;
  transcript?: string;
  cwd: string;
  prompt: string;
  /** Why the session starts: `startup`, `resume`, `compact` and so on. */
  source?: string;
  /** When to give up, on the clock of `performance.now()`, which starts with the process. */
  deadline: number;
}

export interface Reply {
  /** For the model. */
  context?: string;
  /** For the person. */
  warning?: string;
}

export const msLeft = ({ deadline }: Firing): number => Math.max(1, Math.round(deadline - performance.now()));

/** Asks the service, for no longer than the hook has left. */
export async function ask<Name extends keyof Operations>(
  firing: Firing,
  name: Name,
  input: z.input<Operations[Name]["input"]>,
): Promise<z.output<Operations[Name]["output"]>> {
  if (!firing.remote) throw new StillroomError("unavailable", "No service is running.");
  return (await callRemote(firing.remote, name, input, msLeft(firing))) as z.output<Operations[Name]["output"]>;
}

/** The working folder's project, by the name that the memory has for it. */
export async function projectName(firing: Firing): Promise<string> {
  const { paths, remote, cwd } = firing;
  const { name, key } = await projectOf(paths, cwd);
  if (!remote?.isElsewhere) return name;
  return (await nameOnServer(paths, remote, name)) ?? (await ask(firing, "nameProject", { name, key })).project;
}
