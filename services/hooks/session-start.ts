import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf } from "../../notes/errors.js";
import { queuedDigests } from "../../promoters/digest/outbox.js";
import type { JobHistory } from "../../schedules/history.js";
import { commandName } from "../install.js";
import type { Reply } from "./agents/agent.js";
import { startTask } from "./background.js";
import { ask, type HookCall, msLeft, projectName } from "./call.js";
import { digestWaiting, untilDigested } from "./digests.js";
import { type Moment, type MomentRequest, momentRequest } from "./request.js";

/** How long to wait for the digest of a session that has just ended. With a server, that comes out of the hook's second. */
const DIGEST_WAIT_MS = { here: 2500, elsewhere: 400 };
/** Longer than a laptop sleeps over a weekend. */
const STOPPED_AFTER_MS = 4 * 86_400_000;
const AT_RISK = "Claude Code deletes transcripts after 30 days, and one that was never digested is then lost.";

/** What a session starts with, with or without a service, and any outage that the person should hear of. */
export async function startSession(call: HookCall): Promise<Reply> {
  const isElsewhere = call.remote?.isElsewhere;
  const started = performance.now();
  digestWaiting(call);
  await untilDigested(call.paths, isElsewhere ? DIGEST_WAIT_MS.elsewhere : Math.max(DIGEST_WAIT_MS.here, msLeft(call)));
  if (!isElsewhere) call.deadline += performance.now() - started;

  const { moment, trouble } = await (isElsewhere ? fromServer(call) : fromThisMachine(call));
  // Digests know by this tag that the words are not the person's.
  const notice = trouble && `<stillroom-memory>\n${trouble.replaceAll("<", "&lt;")}\n</stillroom-memory>`;
  return { context: [notice, moment?.text].filter(Boolean).join("\n"), warning: trouble ?? moment?.warning };
}

interface Opening {
  moment?: Moment;
  /** What is wrong that the memory itself cannot say. */
  trouble?: string;
}

async function requestOf(call: HookCall): Promise<MomentRequest> {
  return momentRequest("session-start", call.agent, call.input, await projectName(call));
}

async function fromServer(call: HookCall): Promise<Opening> {
  const queued = (await queuedDigests(call.paths)).length;
  try {
    const moment = await ask(call, "moment", await requestOf(call));
    if (queued > 0) startTask(call, { task: "deliver" });
    return { moment, trouble: await stoppedHere(call) };
  } catch (error) {
    const waiting = queued > 0 ? ` Digests that wait for it: ${queued}.` : "";
    return {
      trouble: `${messageOf(error)} Nothing was recalled.${waiting} \`${commandName(call.env)} doctor\` says more.`,
    };
  }
}

async function fromThisMachine(call: HookCall): Promise<Opening> {
  const request = await requestOf(call);
  try {
    return { moment: await ask(call, "moment", request) };
  } catch (error) {
    const isAbsent = !call.remote || (error instanceof Error && codeOf(error.cause) === "ECONNREFUSED");
    const trouble = isAbsent
      ? `Stillroom's services are not running, so no job runs and prompts recall nothing. ${AT_RISK} \`${commandName(call.env)} up\` starts them.`
      : `${messageOf(error)} \`${commandName(call.env)} doctor\` says more.`;
    return { moment: await fromIndexes(call, request), trouble };
  }
}

/** In a process of its own, since a locked index or a hung folder would keep this one from giving up. */
async function fromIndexes(call: HookCall, request: MomentRequest): Promise<Moment | undefined> {
  if (msLeft(call) < 100) return undefined;
  const child = startTask(call, { task: "moment", request }, { stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const answers: Moment[] = [];
  child.on("message", (answer: Moment) => answers.push(answer));
  await once(child, "close", { signal: AbortSignal.timeout(msLeft(call)) }).catch(() => child.kill("SIGKILL"));
  return answers.at(-1);
}

/** The server cannot know that this machine's own digest job has stopped. `readHistory` would double the hook's time. */
async function stoppedHere(call: HookCall): Promise<string | undefined> {
  const history: JobHistory | undefined = await readFile(join(call.paths.state, "runs", "digest.json"), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  const last = history?.lastSuccess?.finished;
  if (last && Date.now() - Date.parse(last) < STOPPED_AFTER_MS) return undefined;
  return `This machine's digest job has stopped (last success: ${last?.slice(0, 10) ?? "never"}). ${AT_RISK} \`${commandName(call.env)} up\` starts it.`;
}
