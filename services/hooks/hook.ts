import { type Environment, resolvePaths } from "../../notes/paths.js";
import { readAddress } from "../address.js";
import type { Reply } from "./agents/agent.js";
import { eventNamed, HOOK_EVENTS, isMoment, isTurnedOff, timeoutMsOf } from "./events.js";
import type { Invocation, Limit } from "./invocation.js";
import { relay } from "./relay.js";

// Each module costs a hook a few milliseconds, so this one imports only what the frequent events need.

const GRACE_MS = 100;

/**
 * `stillroom hook EVENT [--agent NAME]`: reads the agent's JSON from stdin and prints the reply. It never fails and never
 * outstays its time; exit after it.
 */
export async function runHook([name = "", ...flags]: readonly string[], env: Environment): Promise<void> {
  if (isTurnedOff(env)) return;
  // An agent that has stopped listening is no reason for another exit status.
  process.on("uncaughtException", () => process.exit(0));
  const limit = { deadline: timeoutMsOf(env) };
  try {
    const event = eventNamed(name);
    if (!event) throw new Error(`there is no such event. Known: ${Object.keys(HOOK_EVENTS).join(", ")}.`);
    const agent = /--agent[= ]([\w-]+)/.exec(flags.join(" "))?.[1] ?? "claude-code";
    const work = readStdin().then((json) => replyTo({ event, agent, json, env }, limit));
    const reply = await Promise.race([work, overdue(limit)]);
    if (!reply.context && !reply.warning) return;
    const output = (await import("./agents/table.js")).hookAgentNamed(agent).write(event, reply);
    if (output) await new Promise((written) => process.stdout.write(`${JSON.stringify(output)}\n`, written));
  } catch (error) {
    process.stderr.write(`stillroom hook ${name}: ${error instanceof Error ? error.message : error}\n`);
  }
}

/** The owner's frequent events go to their service unread. The rest need this machine's own reading of them. */
async function replyTo(invocation: Invocation, limit: Limit): Promise<Reply> {
  const { event, env } = invocation;
  const canRelay = isMoment(event) && event !== "session-start" && !env.STILLROOM_URL && !env.STILLROOM_TOKEN;
  if (!canRelay) return (await import("./handle.js")).handleHere(invocation, limit);
  const address = readAddress(resolvePaths(env));
  return address ? relay(address, invocation) : {};
}

/** Rejects a little after the deadline. */
async function overdue(limit: Limit): Promise<never> {
  // The same clock as `performance`, which would take a module to load.
  const nowMs = (): number => process.uptime() * 1000;
  do await new Promise((later) => setTimeout(later, limit.deadline + GRACE_MS - nowMs()));
  while (nowMs() < limit.deadline);
  throw new Error("gave up, since it took too long. STILLROOM_HOOK_TIMEOUT_MS allows longer.");
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = process.stdin.isTTY ? [] : await process.stdin.toArray();
  return Buffer.concat(chunks).toString().trim() || "{}";
}
