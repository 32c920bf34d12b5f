import { actionOf } from "./actions.js";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow } from "./files.js";
import { promptOf } from "./injected.js";
import { type Json, objectOf, stringOf, timeOf, unpacked } from "./json.js";
import { unknown } from "./unknown.js";

// The table is one large map of keys to JSON. A range of keys uses its index, where LIKE would read gigabytes.
const CHATS = `WITH chat AS (
    SELECT substr(key, 14) AS id, CAST(value AS TEXT) AS json FROM cursorDiskKV
    WHERE key > 'composerData:' AND key < 'composerData;' AND json_valid(CAST(value AS TEXT)))
  SELECT id, json ->> 'name' AS title, coalesce(json ->> 'lastUpdatedAt', json ->> 'createdAt') AS time,
    json ->> 'status' AS status, json_array_length(json, '$.fullConversationHeadersOnly') AS messages,
    coalesce(json ->> '$.workspaceIdentifier.uri.fsPath', json ->> '$.trackedGitRepos[0].repoPath') AS cwd,
    json ->> '$.subagentInfo.parentComposerId' AS parent
  FROM chat WHERE messages > 0`;
const MESSAGES = `SELECT CAST(message.value AS TEXT) AS json
  FROM cursorDiskKV chat, json_each(CAST(chat.value AS TEXT), '$.fullConversationHeadersOnly') header
  JOIN cursorDiskKV message ON message.key = 'bubbleId:' || :id || ':' || (header.value ->> 'bubbleId')
  WHERE chat.key = 'composerData:' || :id ORDER BY header.key`;
const [FROM_USER, FROM_AGENT] = [1, 2];

/** The chats in the editor's database. One that does not name its folder would be taken for every project's, and is left. */
export function findCursorChats(storage: string, search: Search): Transcript[] {
  return filesBelow(storage, /^state\.vscdb$/, 0, search).flatMap((path) =>
    sessionRows(path, "cursorDiskKV", CHATS, search)
      .filter(({ cwd }) => cwd)
      .map((chat) => ({
        source: "cursor",
        sessionId: String(chat.id),
        path,
        stamp: [chat.messages, chat.time, chat.status].join(":"),
        modifiedMs: timeOf(chat.time)?.getTime() ?? 0,
        subagents: [],
        // It has the results of tools, which the same chat's transcript lacks.
        isPreferred: true,
        read: () => readChat(path, chat),
      })),
  );
}

async function* readChat(path: string, { id, cwd, title, parent }: Json): AsyncGenerator<TranscriptEvent> {
  yield { kind: "session", cwd: stringOf(cwd), title: stringOf(title), delegated: Boolean(parent), turn: 1 };
  let turn = 0;
  for (const { json } of rowsOf(path, MESSAGES, { id })) {
    turn += 1;
    yield* withinLimit(stringOf(json), turn, () => {
      const message = unpacked(json);
      const time = timeOf(message.createdAt ?? message.timestamp);
      return fromMessage(message).map((happening) => ({ ...happening, turn, time }));
    });
  }
}

function fromMessage({ type, text, bubbleId, toolFormerData }: Json): Happening[] {
  if (type === FROM_USER) return promptOf([stringOf(text)], stringOf(bubbleId));
  if (type !== FROM_AGENT) return [unknown(`type ${type}`)];
  const reply: Happening = { kind: "reply", text: stringOf(text) };
  const { name, rawArgs, params, result, status, userDecision } = objectOf(toolFormerData);
  if (!name) return [reply];
  const callId = stringOf(bubbleId);
  const given = { ...unpacked(params), ...unpacked(rawArgs) };
  const input = { path: given.relativeWorkspacePath ?? given.target_file, ...given };
  const call: Happening = { kind: "call", callId, action: actionOf(stringOf(name).replace(/_v\d$/, ""), input) };
  const { output, exitCodeV2, exitCode = exitCodeV2, rejected } = unpacked(result);
  if (rejected || userDecision === "rejected") return [reply, call, { kind: "refusal", callId, words: "" }];
  if (status !== "completed" && status !== "error") return [reply];
  const failed = status === "error" || (exitCode === undefined ? undefined : exitCode !== 0);
  return [reply, call, { kind: "result", callId, output: stringOf(output), failed }];
}
