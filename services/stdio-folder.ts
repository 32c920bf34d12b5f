import { OPERATIONS } from "../mcp/operations.js";
import type { Runner, Tool } from "../mcp/tool.js";
import { codeOf, StillroomError } from "../notes/errors.js";
import { type Environment, resolvePaths } from "../notes/paths.js";
import { isPaused, sessionIdIn } from "../notes/pause.js";
import { serverOf } from "../notes/remote.js";
import { type Client, defaultProject, typedProject } from "./choose-project.js";

type Input = Record<string, unknown>;
type Call = (name: keyof typeof OPERATIONS, input: Input) => Promise<unknown>;

/**
 * Runs tools for an agent that started this process in its working folder. While memory is paused there, no tool runs.
 * Otherwise a tool that takes a project gets the folder's, unless the agent names another or says `everywhere`.
 */
export function inWorkingFolder(run: Runner, env: Environment, cwd: string = process.cwd()): Runner {
  const paths = resolvePaths(env);
  const call: Call = (name, input) => {
    const operation = OPERATIONS[name];
    return run({ operation, api: { name, input: operation.input }, render: () => [] }, input);
  };
  const client: Client = { paths, cwd, server: serverOf(env), call };

  async function projectFor({ api }: Tool, input: Input): Promise<string | undefined> {
    if (typeof input.project === "string" && input.project) {
      if (input.everywhere) throw new StillroomError("invalid_input", "Give either project or everywhere.");
      return typedProject(client, input.project);
    }
    if (input.everywhere || (api?.name === "remember" && (await replacesGeneralMemory(call, input)))) return undefined;
    return defaultProject(client);
  }

  return async (tool, input) => {
    if (isPaused(paths, { cwd, sessionId: sessionIdIn(env) }))
      throw new StillroomError("unavailable", "The user has paused memory here. Nothing is recalled or stored.");
    if (!tool.api || !("project" in tool.api.input.shape)) return run(tool, input);
    return run(tool, { ...input, project: await projectFor(tool, input) });
  };
}

/** A new version of a memory that holds everywhere must do so too, or every other project would lose it. */
async function replacesGeneralMemory(call: Call, { supersedes, externalId, user }: Input): Promise<boolean> {
  const addresses: Input[] = Array.isArray(supersedes) ? supersedes.map((id) => ({ id })) : [];
  if (externalId) addresses.push({ externalId, user });
  for (const address of addresses) {
    const memory = await call("getMemory", address).catch((error) => {
      if (codeOf(error) !== "not_found") throw error;
    });
    if (memory && !Object(memory).project) return true;
  }
  return false;
}
