import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import type { Operations } from "../../memory/operations.js";
import { codeOf, messageOf } from "../../notes/errors.js";
import { queuedDigests } from "../../promoters/digest/outbox.js";
import type { JobHistory } from "../../schedules/history.js";
import { commandName } from "../install.js";
import { startErrand, untilDigested } from "./background.js";
import { ask, type Firing, msLeft, projectName, type Reply } from "./call.js";
import { asReference } from "./reference.js";
import { shownTo } from "./shown.js";

/** Codex passes on at most 2,500 tokens, and Claude Code 10,000 characters. */
const MAX_CHARS = 6000;
/** How long to wait for the digest of a session that has just ended. With a server, that comes out of the hook's second. */
const DIGEST_WAIT_MS = { here: 2500, elsewhere: 400 };
/** Longer than a laptop sleeps over a weekend. */
const STOPPED_AFTER_MS = 4 * 86_400_000;
const AT_RISK = "Claude Code deletes transcripts after 30 days, and one that was never digested is then lost.";

/** What a session starts with: core context, the project's rules, where the last session left off, and any outage. */
export async function openSession(firing: Firing): Promise<Reply> {
  const { paths, remote, sessionId } = firing;
  const started = performance.now();
  await untilDigested(
    paths,
    remote?.isElsewhere ? DIGEST_WAIT_MS.elsewhere : Math.max(DIGEST_WAIT_MS.here, msLeft(firing)),
  );
  if (!remote?.isElsewhere) firing.deadline += performance.now() - started;

  const { resumed, trouble } = await (remote?.isElsewhere ? fromServer(firing) : fromThisMachine(firing));
  const { text = "", quoted = [], warning } = resumed ?? {};
  shownTo(paths, sessionId).add([...text.split("\n"), ...quoted]);
  // The text starts with the memory's own warning, and one warning is enough.
  const parts = [trouble ?? warning, text.replace(warning ?? "", "").trim()].filter(Boolean);
  return parts.length > 0 ? { context: asReference(parts.join("\n\n")), warning: trouble ?? warning } : {};
}

type ResumeInput = z.input<Operations["resume"]["input"]>;
type Resumed = Pick<z.output<Operations["resume"]["output"]>, "text" | "quoted" | "warning">;

interface Opening {
  resumed?: Resumed;
  /** What is wrong that the memory itself cannot say. */
  trouble?: string;
}

/** After compaction a session needs its own digest most of all. One that is resumed still has its transcript. */
async function requestOf(firing: Firing): Promise<ResumeInput> {
  const exceptSession = firing.source === "compact" ? undefined : firing.sessionId;
  return { project: await projectName(firing), exceptSession, maxChars: MAX_CHARS };
}

async function fromServer(firing: Firing): Promise<Opening> {
  const queued = (await queuedDigests(firing.paths)).length;
  try {
    const resumed = await ask(firing, "resume", await requestOf(firing));
    if (queued > 0) startErrand(firing, { task: "deliver" });
    return { resumed, trouble: await stoppedHere(firing) };
  } catch (error) {
    const waiting = queued > 0 ? ` Digests that wait for it: ${queued}.` : "";
    return {
      trouble: `${messageOf(error)} Nothing was recalled.${waiting} \`${commandName(firing.env)} doctor\` says more.`,
    };
  }
}

async function fromThisMachine(firing: Firing): Promise<Opening> {
  const input = await requestOf(firing);
  try {
    return { resumed: await ask(firing, "resume", input) };
  } catch (error) {
    const isAbsent = !firing.remote || (error instanceof Error && codeOf(error.cause) === "ECONNREFUSED");
    const trouble = isAbsent
      ? `Stillroom's services are not running, so no job runs and prompts recall nothing. ${AT_RISK} \`${commandName(firing.env)} up\` starts them.`
      : `${messageOf(error)} \`${commandName(firing.env)} doctor\` says more.`;
    return { resumed: await fromIndexes(firing, input), trouble };
  }
}

/** In a process of its own, since a locked index or a hung folder would keep this one from giving up. */
async function fromIndexes(firing: Firing, input: ResumeInput): Promise<Resumed | undefined> {
  if (msLeft(firing) < 100) return undefined;
  const child = startErrand(firing, { task: "resume", input }, { stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const answers: Resumed[] = [];
  child.on("message", (answer: Resumed) => answers.push(answer));
  await once(child, "close", { signal: AbortSignal.timeout(msLeft(firing)) }).catch(() => child.kill("SIGKILL"));
  return answers.at(-1);
}

/** The server cannot know that this machine's own digest job has stopped. `readHistory` would double the hook's time. */
async function stoppedHere(firing: Firing): Promise<string | undefined> {
  const history: JobHistory | undefined = await readFile(join(firing.paths.state, "runs", "digest.json"), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  const last = history?.lastSuccess?.finished;
  if (last && Date.now() - Date.parse(last) < STOPPED_AFTER_MS) return undefined;
  return `This machine's digest job has stopped (last success: ${last?.slice(0, 10) ?? "never"}). ${AT_RISK} \`${commandName(firing.env)} up\` starts it.`;
}
