import { parseJson } from "../../notes/json.js";
import { actionOf } from "./actions.js";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow } from "./files.js";
import { promptOf } from "./injected.js";
import { type Json, objectOf, objectsOf, stringOf, textsOf, timeOf, unpacked } from "./json.js";
import { unknown } from "./unknown.js";

// Columns differ between versions, hence the stars.
const SESSIONS = `SELECT s.*, count(*) AS rows_now, max(m.id) AS last_row, max(m.created_timestamp) AS last_time
  FROM sessions s JOIN messages m ON m.session_id = s.id GROUP BY s.id`;
const PASSED_OVER =
  /^(?:image|thinking|redactedThinking|reasoning|actionRequired|toolConfirmationRequest|frontendToolRequest|systemNotification)$/;

export function findGoose(folder: string, search: Search): Transcript[] {
  return filesBelow(folder, /^sessions\.db$/, 0, search).flatMap((path) =>
    sessionRows(path, "messages", SESSIONS, search).map((session) => ({
      source: "goose",
      sessionId: String(session.id),
      path,
      stamp: [session.rows_now, session.last_row, session.updated_at].join(":"),
      modifiedMs: timeOf(session.last_time)?.getTime() ?? 0,
      subagents: [],
      read: () => readSession(path, session),
    })),
  );
}

async function* readSession(path: string, session: Json): AsyncGenerator<TranscriptEvent> {
  yield {
    kind: "session",
    cwd: stringOf(session.working_dir),
    title: stringOf(session.name || session.description).replace(/^(?:CLI Session|New Chat|New session.*)$/i, ""),
    unattended: session.session_type === "scheduled" || session.session_type === "hidden",
    delegated: session.session_type === "sub_agent",
    turn: 1,
  };
  let turn = 0;
  for (const row of rowsOf(path, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", session.id)) {
    turn += 1;
    // Recaps and nudges are for the model alone.
    if (unpacked(row.metadata_json).userVisible === false) continue;
    const [json, time] = [stringOf(row.content_json), timeOf(row.created_timestamp)];
    yield* withinLimit(json, turn, () => {
      const happened = objectsOf(parseJson(json)).flatMap((block) => fromBlock(block, row.role === "user"));
      return happened.map((happening) => ({ ...happening, turn, time }));
    });
  }
}

function fromBlock(block: Json, isUsers: boolean): Happening[] {
  const callId = stringOf(block.id);
  switch (block.type) {
    case "text":
      return isUsers ? promptOf([stringOf(block.text)]) : [{ kind: "reply", text: stringOf(block.text) }];
    case "toolRequest": {
      const { name, arguments: given } = objectOf(objectOf(block.toolCall).value);
      const [tool, input] = [stringOf(name).replace(/^developer__/, ""), objectOf(given)];
      const isEdit = tool === "text_editor" && input.command !== "view";
      return [{ kind: "call", callId, action: actionOf(isEdit ? "edit" : tool, input) }];
    }
    case "toolResponse": {
      const { status, value, error } = objectOf(block.toolResult);
      const [output = stringOf(error)] = textsOf(objectOf(value).content ?? value);
      if (output.startsWith("The user has declined")) return [{ kind: "refusal", callId, words: "" }];
      // Earlier versions do not say that a command failed.
      const { isError } = objectOf(value);
      return [
        {
          kind: "result",
          callId,
          output,
          failed: status === "error" || (isError === undefined ? undefined : isError === true),
        },
      ];
    }
    default:
      return PASSED_OVER.test(stringOf(block.type)) ? [] : [unknown(block.type)];
  }
}
