import { text } from "node:stream/consumers";
import { messageOf } from "../../notes/errors.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { findRemote } from "../remote.js";
import type { Firing, Reply } from "./call.js";
import { eventNamed, HOOK_EVENTS, type HookEvent, isTurnedOff } from "./events.js";

/** From the start of the process, which leaves it time to print and exit within the second. */
const TIMEOUT_MS = 850;
const GRACE_MS = 100;

const digestNow = async (firing: Firing): Promise<Reply> => (await import("./background.js")).digestNow(firing);

const HANDLERS: Record<HookEvent, (firing: Firing) => Promise<Reply>> = {
  "session-start": async (firing) => (await import("./opening.js")).openSession(firing),
  prompt: async (firing) => (await import("./prompt.js")).recallForPrompt(firing),
  "pre-compact": digestNow,
  "session-end": digestNow,
};

/** Reads the agent's JSON from stdin and prints the reply. It never fails and never outstays its time; exit after it. */
export async function runHook(name: string, env: Environment): Promise<void> {
  if (isTurnedOff(env)) return;
  // An agent that has stopped listening is no reason for another exit status.
  process.on("uncaughtException", () => process.exit(0));
  const limit = { deadline: Number(env.STILLROOM_HOOK_TIMEOUT_MS) || TIMEOUT_MS };
  try {
    const event = eventNamed(name);
    if (!event) throw new Error(`there is no such event. Known: ${Object.keys(HOOK_EVENTS).join(", ")}.`);
    const work = readFiring(env).then((given) => HANDLERS[event](Object.assign(limit, given)));
    const { context, warning } = await Promise.race([work, overdue(limit)]);
    const hookSpecificOutput = context ? { hookEventName: HOOK_EVENTS[event], additionalContext: context } : undefined;
    const line = `${JSON.stringify({ hookSpecificOutput, systemMessage: warning || undefined })}\n`;
    if (context || warning) await new Promise((written) => process.stdout.write(line, written));
  } catch (error) {
    process.stderr.write(`stillroom hook ${name}: ${messageOf(error)}\n`);
  }
}

/** Rejects a little after the deadline, which a handler may move. */
async function overdue(limit: Pick<Firing, "deadline">): Promise<never> {
  do await new Promise((later) => setTimeout(later, limit.deadline + GRACE_MS - performance.now()));
  while (performance.now() < limit.deadline);
  throw new Error("gave up, since it took too long.");
}

async function readFiring(env: Environment): Promise<Omit<Firing, "deadline">> {
  const sent: Record<string, unknown> = parseObject(process.stdin.isTTY ? "" : await text(process.stdin));
  const field = (key: string): string | undefined => (typeof sent[key] === "string" && sent[key]) || undefined;
  return {
    env,
    paths: resolvePaths(env),
    remote: findRemote(env),
    sessionId: field("session_id"),
    transcript: field("transcript_path"),
    // A digest belongs to where its session began, and the agent may have changed folders since.
    cwd: env.CLAUDE_PROJECT_DIR || (field("cwd") ?? process.cwd()),
    source: field("source"),
    prompt: field("prompt") ?? "",
  };
}

function parseObject(json: string): Record<string, unknown> {
  try {
    return JSON.parse(json.trim() || "{}") ?? {};
  } catch {
    // The parser's own message would quote the prompt.
    throw new Error("its input is not JSON.");
  }
}
