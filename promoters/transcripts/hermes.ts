import { join } from "node:path";
import { parseJson } from "../../notes/json.js";
import { sha256 } from "../../notes/text.js";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow } from "./files.js";
import { type Json, stringOf, timeOf } from "./json.js";
import { chatMessage } from "./plain.js";

const STATE = /^state\.db$/;
/** Content that is a list of blocks, as with an image, is stored as this and then JSON. */
const LIST_MARK = "\0json:";
// Columns differ between versions, hence the stars.
const SESSIONS = `SELECT s.*, count(*) AS rows_now, max(m.id) AS last_row, max(m.timestamp) AS last_time
  FROM sessions s JOIN messages m ON m.session_id = s.id GROUP BY s.id`;

export function findHermes(folder: string, search: Search): Transcript[] {
  const databases = [
    ...filesBelow(folder, STATE, 0, search),
    ...filesBelow(join(folder, "profiles"), STATE, 1, search),
  ];
  return databases.flatMap((path) =>
    sessionRows(path, "messages", SESSIONS, search).map((session) => ({
      source: "hermes",
      sessionId: String(session.id),
      path,
      stamp: [session.rows_now, session.last_row, session.message_count, session.ended_at].join(":"),
      modifiedMs: timeOf(session.last_time)?.getTime() ?? 0,
      subagents: [],
      read: () => readSession(path, session),
    })),
  );
}

async function* readSession(path: string, session: Json): AsyncGenerator<TranscriptEvent> {
  const facts = { cwd: stringOf(session.cwd), title: stringOf(session.title) };
  yield {
    kind: "session",
    ...facts,
    unattended: session.source === "cron",
    delegated: session.source === "subagent",
    turn: 1,
  };
  // Compaction retires the old rows and inserts some again. The originals count, and their copies do not.
  const compacted = new Set<string>();
  let turn = 0;
  for (const row of rowsOf(path, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", session.id)) {
    turn += 1;
    const content = stringOf(row.content);
    const identity = sha256([row.role, content, row.tool_calls, row.tool_call_id].join("\n"));
    const wasRewound = row.active === 0 && !row.compacted;
    if (wasRewound || compacted.has(identity)) continue;
    if (row.compacted) compacted.add(identity);
    const time = timeOf(row.timestamp);
    yield* withinLimit(content, turn, () => {
      const message = {
        ...row,
        content: content.startsWith(LIST_MARK) ? parseJson(content.slice(LIST_MARK.length)) : content,
      };
      return chatMessage(message).map((happening) => ({ ...happening, turn, time }));
    });
  }
}
