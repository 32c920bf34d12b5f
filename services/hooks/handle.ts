import { isAgentName } from "../../notes/agents.js";
import { resolvePaths } from "../../notes/paths.js";
import { findRemote } from "../remote.js";
import type { Payload, Reply } from "./agents/agent.js";
import { hookAgentNamed } from "./agents/table.js";
import { ask, projectName } from "./call.js";
import { isMoment } from "./events.js";
import type { Invocation, Limit } from "./invocation.js";
import { isOffFor, momentRequest } from "./request.js";

/** Reads the agent's input in the hook's own process, and acts on it. */
export async function handleHere({ event, agent, json, env }: Invocation, limit: Limit): Promise<Reply> {
  const paths = resolvePaths(env);
  const input = hookAgentNamed(agent).read(event, parsePayload(json), env);
  if (!input || isOffFor(paths, input)) return {};
  const call = Object.assign(limit, { agent, input, env, paths, remote: findRemote(env) });
  if (event === "session-start") return (await import("./session-start.js")).startSession(call);
  if (isMoment(event)) {
    if (!call.remote) return {};
    const { text, warning } = await ask(call, "moment", momentRequest(event, agent, input, await projectName(call)));
    return { context: text, warning };
  }
  // An agent that names no transcript has its own sessions looked through. Any program may use Claude Code's shapes.
  if (agent !== "claude-code" && isAgentName(agent)) input.transcript ??= paths.agents[agent].sessions[0];
  const { digestLater, digestNow } = await import("./digests.js");
  (event === "turn-end" ? digestLater : digestNow)(call);
  return {};
}

function parsePayload(json: string): Payload {
  try {
    return JSON.parse(json) ?? {};
  } catch {
    // The parser's own message would quote the prompt.
    throw new Error("its input is not JSON.");
  }
}
