import { resolve } from "node:path";
import { actionOf } from "./actions.js";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow } from "./files.js";
import { promptOf, withoutWrapped } from "./injected.js";
import { type Json, objectOf, stringOf, timeOf, unpacked } from "./json.js";
import { unknown } from "./unknown.js";

// Columns differ between versions, hence the star.
const SESSIONS = `SELECT s.*, count(*) AS parts, max(p.time_updated) AS last_time
  FROM session s JOIN part p ON p.session_id = s.id GROUP BY s.id`;
const PARTS = `SELECT m.id AS message_id, m.time_created AS time, m.data AS message, p.id AS part_id, p.data AS part
  FROM message m JOIN part p ON p.message_id = m.id WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`;
const PASSED_OVER = /^(?:step-start|step-finish|reasoning|file|snapshot|patch|agent|subtask|retry|compaction)$/;
const REFUSED = /^(?:Error: )?The user rejected permission/;

/** Each release channel has a database of its own. OPENCODE_DB names another. */
export function findOpenCode(folder: string, named: string | undefined, search: Search): Transcript[] {
  const usual = filesBelow(folder, /^opencode(?:-.+)?\.db$/, 0, search);
  const databases = named && named !== ":memory:" ? [resolve(folder, named)] : usual;
  return databases.flatMap((path) =>
    sessionRows(path, "part", SESSIONS, search).map((session) => ({
      source: "opencode",
      sessionId: String(session.id),
      path,
      stamp: [session.parts, session.last_time, session.time_updated].join(":"),
      modifiedMs: timeOf(session.last_time)?.getTime() ?? 0,
      subagents: [],
      read: () => readSession(path, session),
    })),
  );
}

async function* readSession(path: string, session: Json): AsyncGenerator<TranscriptEvent> {
  const title = stringOf(session.title).replace(/^(?:New|Child) session - .*/, "");
  // `opencode run` has nobody to put a question to.
  const unattended = stringOf(session.permission).includes('"permission":"question","pattern":"*","action":"deny"');
  const delegated = Boolean(session.parent_id);
  yield { kind: "session", cwd: stringOf(session.directory), title, unattended, delegated, turn: 1 };
  // After `/undo` the messages stay until the next prompt.
  const undoneFrom = unpacked(session.revert).messageID;
  let turn = 0;
  for (const row of rowsOf(path, PARTS, session.id)) {
    if (row.message_id === undoneFrom) return;
    turn += 1;
    const time = timeOf(row.time);
    yield* withinLimit(stringOf(row.part), turn, () => {
      const happened = fromPart(unpacked(row.part), unpacked(row.message), unattended);
      return happened.map((happening) => ({ ...happening, turn, time }));
    });
  }
}

function fromPart(part: Json, message: Json, isFromArguments: boolean): Happening[] {
  if (part.type === "tool") return fromTool(part);
  if (part.type !== "text") return PASSED_OVER.test(stringOf(part.type)) ? [] : [unknown(part.type)];
  if (part.synthetic || part.ignored || message.summary === true) return [];
  const text = stringOf(part.text);
  if (message.role === "user") {
    // A fork gives its copies new ids, and keeps their times.
    const id = `opencode ${objectOf(message.time).created}`;
    return promptOf([isFromArguments ? unquoted(text) : text], id);
  }
  const wasAborted = objectOf(message.error).name === "MessageAbortedError";
  return [{ kind: "reply", text }, ...(wasAborted ? [{ kind: "interruption" } as const] : [])];
}

/** `opencode run` puts quotes round an argument that has spaces. */
function unquoted(text: string): string {
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

function fromTool(part: Json): Happening[] {
  const { status, input, output, error, metadata } = objectOf(part.state);
  const callId = stringOf(part.callID);
  const call: Happening = { kind: "call", callId, action: actionOf(stringOf(part.tool), objectOf(input)) };
  const text = withoutWrapped(stringOf(error ?? output));
  if (status !== "completed" && status !== "error") return [];
  if (text === "Tool execution aborted") return [{ kind: "interruption" }];
  if (REFUSED.test(text)) return [call, { kind: "refusal", callId, words: text.split("feedback: ")[1] ?? "" }];
  if (text.startsWith("The user has specified a rule")) return [];
  return [
    call,
    { kind: "result", callId, output: text, failed: status === "error" || Boolean(objectOf(metadata).exit) },
  ];
}
