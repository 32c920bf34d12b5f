import { readFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { unlessMissing } from "../../notes/errors.js";
import { actionOf } from "./actions.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, fileTranscript } from "./files.js";
import { promptOf } from "./injected.js";
import { blocksOf, type Json, objectOf, objectsOf, stringOf, textsOf, unpacked } from "./json.js";
import { readJsonFile } from "./records.js";
import { ifNewer, unknown } from "./unknown.js";

const MESSAGES = ".messages.json";
const PASSED_OVER = /^(?:text|thinking|redacted_thinking|image|file)$/;

/** A session's folder holds its manifest and its messages, and any subagents' messages under other names. */
export function findCline(folder: string, search: Search): Transcript[] {
  return filesBelow(folder, /\.messages\.json$/, 1, search).flatMap((path) => {
    const sessionId = basename(path, MESSAGES);
    if (basename(dirname(path)) !== sessionId) return [];
    return fileTranscript(path, { source: "cline", sessionId }, () => readSession(path), search);
  });
}

async function* readSession(path: string): AsyncGenerator<TranscriptEvent> {
  const manifest = unpacked(await unlessMissing(readFile(`${path.slice(0, -MESSAGES.length)}.json`, "utf8")));
  yield { kind: "session", cwd: stringOf(manifest.cwd), unattended: manifest.interactive === false, turn: 1 };
  for (const happening of ifNewer(manifest.version, 1)) yield { ...happening, turn: 1 };
  yield* readJsonFile(path, (file) => objectsOf(objectOf(file).messages), clineMessage);
}

export function clineMessage({ id, role, content, metadata, ts }: Json): Happening[] {
  const happened = blocksOf(content).flatMap(fromBlock);
  if (role === "assistant") return [{ kind: "reply", text: textsOf(content).join("\n") }, ...happened];
  // Cline's own reminders and recaps span no turn of the user's.
  const { userRunSpan, kind } = objectOf(metadata);
  return userRunSpan === 0 || kind ? happened : [...happened, ...promptOf(textsOf(content), `${id} ${ts}`)];
}

function fromBlock(block: Json): Happening[] {
  if (block.type === "tool_result") return resultsOf(block);
  if (block.type !== "tool_use") return PASSED_OVER.test(stringOf(block.type)) ? [] : [unknown(block.type)];
  const input = objectOf(block.input);
  if (block.name === "submit_and_exit") return [{ kind: "reply", text: stringOf(input.summary) }];
  return [{ kind: "call", callId: stringOf(block.id), action: actionOf(stringOf(block.name), input) }];
}

/** One call may run several commands, and its result names each. */
function resultsOf({ tool_use_id, name, content, is_error }: Json): Happening[] {
  const callId = stringOf(tool_use_id);
  const entries = Array.isArray(content) ? objectsOf(content) : [unpacked(content)];
  if (name !== "run_commands") {
    const failed = Boolean(is_error) || entries.some(({ success }) => success === false);
    return [{ kind: "result", callId, output: entries.map(({ result }) => stringOf(result)).join("\n"), failed }];
  }
  return entries.flatMap(({ query, result, error, success }): Happening[] => {
    if (typeof query !== "string") return [];
    const output = stringOf(result || error).replace(/^\[(?:Command exited with code \d+|stderr)\]$/gm, "");
    return [
      { kind: "call", callId, action: { type: "command", command: query } },
      { kind: "result", callId, output, failed: success === false },
    ];
  });
}
