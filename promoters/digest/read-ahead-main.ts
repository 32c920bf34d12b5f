// A thread of `readAhead`. It writes nothing.
import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { realFolder } from "../../notes/git.js";
import { loadRedactor } from "../../notes/redact/redact.js";
import type { Search } from "../transcripts/events.js";
import { findTranscripts } from "../transcripts/find.js";
import { withoutPauses } from "./paused.js";
import type { ReadOrders, ReadRequest } from "./read-ahead.js";
import { readSession, type Sessions } from "./session.js";

const { settings, agents }: ReadOrders = workerData;
const port = parentPort as MessagePort;

const nameOf = ({ source, sessionId, path, stamp }: ReadRequest): string => `${source} ${sessionId} ${path} ${stamp}`;

// The job's own search reports what cannot be looked at.
const search: Search = { problem: () => {}, remember: (_, workOut) => workOut().catch(() => undefined) };
const transcripts = new Map((await findTranscripts(settings, search, agents)).map((one) => [nameOf(one), one]));

async function read(request: ReadRequest): Promise<Sessions | undefined> {
  const whole = transcripts.get(nameOf(request));
  if (!whole) return undefined;
  const transcript = withoutPauses(settings.paths, whole);
  const redactor = await loadRedactor(settings.redact);
  const reading = { redactor, isCopy: () => false };
  const sessions: Sessions = [await readSession(transcript, reading)];
  for (const subagent of transcript.subagents) sessions.push(await readSession(subagent, reading));
  // The job redacts the folder later, with a redactor that has not learnt this session's secrets.
  const { cwd } = sessions[0].facts;
  const namesSecret = cwd && [cwd, realFolder(cwd)].some((folder) => redactor(folder).kinds.length > 0);
  return namesSecret ? undefined : sessions;
}

for await (const [request] of on(port, "message")) port.postMessage(await read(request).catch(() => undefined));
