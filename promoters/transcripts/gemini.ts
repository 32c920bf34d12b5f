import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { unlessMissing } from "../../notes/errors.js";
import { sha256 } from "../../notes/text.js";
import { actionOf } from "./actions.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, fileTranscript } from "./files.js";
import { promptOf, withoutWrapped } from "./injected.js";
import { type Json, objectOf, objectsOf, stringOf, textsOf } from "./json.js";
import { type Interpreter, readJsonFile, readJsonLines } from "./records.js";
import { unknown } from "./unknown.js";

const SESSION_FILE = /^session-.*\.jsonl?$/;
/** The files that `@path` attaches follow this line, in parts of their own. */
const ATTACHED = "--- Content from referenced files ---";
/** Gemini CLI writes these itself: the first as the person's turn, and the second as the model's. */
const NUDGE = /^System: (?:Please continue|Potential loop detected)/;
const PLACEHOLDER =
  /^(?:\[The previous response was interrupted|\[Continuing from previous AI thoughts|Binary content received\.)/;

/** Each project has a folder, whose `chats` holds JSONL or, from earlier versions, one JSON document to a session. */
export async function findGemini(folder: string, search: Search): Promise<Transcript[]> {
  const found: Transcript[] = [];
  for (const path of filesBelow(folder, SESSION_FILE, 2, search)) {
    if (basename(dirname(path)) !== "chats") continue;
    // The file's name has only the start of the id.
    const sessionId = (await search.remember(path, () => sessionIdIn(path))) ?? basename(path);
    found.push(...fileTranscript(path, { source: "gemini", sessionId }, () => readChat(path), search));
  }
  return found;
}

function readRecords(path: string, interpret: Interpreter): AsyncGenerator<TranscriptEvent> {
  if (path.endsWith(".jsonl")) return readJsonLines(path, interpret);
  return readJsonFile(path, (chat) => [objectOf(chat), ...objectsOf(objectOf(chat).messages)], interpret);
}

async function sessionIdIn(path: string): Promise<string | undefined> {
  let id = "";
  const events = readRecords(path, (record) => {
    id ||= stringOf(record.sessionId);
    return [{ kind: "session" }];
  });
  for await (const _ of events) break;
  return id.slice(0, 100) || undefined;
}

async function* readChat(path: string): AsyncGenerator<TranscriptEvent> {
  const root = await unlessMissing(readFile(join(path, "..", "..", ".project_root"), "utf8"));
  yield { kind: "session", cwd: root?.trim(), turn: 1 };
  yield* readRecords(path, gemini());
}

/** A message is written again whenever it changes, as when one of its calls ends, so each part counts once. */
export function gemini(): Interpreter {
  const firstTurns = new Map<string, number>();
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  let projectHash = "";

  function fromModel({ id, content, toolCalls }: Json): Happening[] {
    const text = textsOf(content)
      .filter((part) => !PLACEHOLDER.test(part))
      .join("");
    const ended = objectsOf(toolCalls).filter(({ status }) => /^(?:success|error|cancelled)$/.test(stringOf(status)));
    const calls = ended.filter((call) => isNew(`${id} ${call.id}`));
    const cwd = calls.map((call) => folderHashedTo(projectHash, objectOf(call.args))).find(Boolean);
    return [
      { kind: "session", cwd },
      ...(text && isNew(`${id} text`) ? [{ kind: "reply", text } as const] : []),
      ...calls.flatMap(fromCall),
    ];
  }

  return (record, turn) => {
    if (record.sessionId) {
      projectHash = stringOf(record.projectHash);
      return [{ kind: "session", title: stringOf(record.summary), delegated: record.kind === "subagent" }];
    }
    if (record.$set) return [{ kind: "session", title: stringOf(objectOf(record.$set).summary) }];
    // A patch shortens old messages to save context. What was first written stands.
    if (record.$patch) return [];
    if (record.$rewindTo) return [{ kind: "rewind", toTurn: firstTurns.get(stringOf(record.$rewindTo)) ?? turn }];
    const id = stringOf(record.id);
    if (!firstTurns.has(id)) firstTurns.set(id, turn);
    switch (record.type) {
      case "user":
        return isNew(`${id} text`) ? promptOf(typedIn(record), id) : [];
      case "gemini":
        return fromModel(record);
      case "info":
        return textsOf(record.content).includes("Request cancelled.") ? [{ kind: "interruption" }] : [];
      case "error":
      case "warning":
        return [];
      default:
        return [unknown(record.type ?? Object.keys(record)[0])];
    }
  };
}

function typedIn({ displayContent, content }: Json): string[] {
  const texts = textsOf(displayContent ?? content);
  const attached = texts.findIndex((text) => text.includes(ATTACHED));
  const typed = attached < 0 ? texts : texts.slice(0, attached + 1);
  return typed.map((text) => text.split(ATTACHED)[0] ?? "").filter((text) => !NUDGE.test(text));
}

function fromCall({ id, name, args, status, result }: Json): Happening[] {
  const callId = stringOf(id);
  const call: Happening = { kind: "call", callId, action: actionOf(stringOf(name), objectOf(args)) };
  if (status === "cancelled") return [call, { kind: "refusal", callId, words: "" }];
  const response = objectOf(objectOf(objectsOf(result)[0]?.functionResponse).response);
  const text = stringOf(response.error ?? response.output).replace(/^<\/?untrusted_context>$/gm, "");
  if (text.startsWith("Tool execution denied")) return [];
  const output = withoutWrapped(text).replace(/^(?:Output: |(?:Exit Code|Process Group PGID): .*)/gm, "");
  return [call, { kind: "result", callId, output, failed: status === "error" || /^Exit Code: [1-9]/m.test(text) }];
}

/** Earlier versions kept only a hash of the project's folder, which a folder above a file that they touched may match. */
function folderHashedTo(hash: string, args: Json): string | undefined {
  let folder = stringOf(args.file_path ?? args.absolute_path ?? args.path).slice(0, 1024);
  for (; folder !== dirname(folder); folder = dirname(folder)) if (sha256(folder) === hash) return folder;
  return undefined;
}
