import { messageOf } from "../../notes/errors.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { findRemote } from "../remote.js";
import type { Payload, Reply } from "./agents/agent.js";
import { hookAgentNamed } from "./agents/table.js";
import { ask, type HookCall, projectName } from "./call.js";
import { eventNamed, HOOK_EVENTS, type HookEvent, isMoment, isTurnedOff, timeoutMsOf } from "./events.js";
import { isPausedFor, momentRequest } from "./request.js";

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
    const agent = hookAgentNamed(/--agent[= ](\S+)/.exec(flags.join(" "))?.[1]);
    const work = readPayload().then((sent) => {
      const [input, paths] = [agent.read(event, sent, env), resolvePaths(env)];
      if (!input || isPausedFor(paths, input)) return {};
      return handle(event, Object.assign(limit, { input, env, paths, remote: findRemote(env) }));
    });
    const output = agent.write(event, await Promise.race([work, overdue(limit)]));
    if (output) await new Promise((written) => process.stdout.write(`${JSON.stringify(output)}\n`, written));
  } catch (error) {
    process.stderr.write(`stillroom hook ${name}: ${messageOf(error)}\n`);
  }
}

/** What only the rarer events need is loaded for them alone. */
async function handle(event: HookEvent, call: HookCall): Promise<Reply> {
  if (event === "session-start") return (await import("./session-start.js")).startSession(call);
  if (isMoment(event)) {
    if (!call.remote) return {};
    const { text, warning } = await ask(call, "moment", momentRequest(event, call.input, await projectName(call)));
    return { context: text, warning };
  }
  const { digestLater, digestNow } = await import("./digests.js");
  (event === "turn-end" ? digestLater : digestNow)(call);
  return {};
}

/** Rejects a little after the deadline, which a handler may move. */
async function overdue(limit: Pick<HookCall, "deadline">): Promise<never> {
  do await new Promise((later) => setTimeout(later, limit.deadline + GRACE_MS - performance.now()));
  while (performance.now() < limit.deadline);
  throw new Error("gave up, since it took too long.");
}

async function readPayload(): Promise<Payload> {
  const chunks: Buffer[] = process.stdin.isTTY ? [] : await process.stdin.toArray();
  try {
    return JSON.parse(Buffer.concat(chunks).toString().trim() || "{}") ?? {};
  } catch {
    // The parser's own message would quote the prompt.
    throw new Error("its input is not JSON.");
  }
}
