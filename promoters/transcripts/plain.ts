import { relative } from "node:path";
import { parseJson } from "../../notes/json.js";
import { actionOf } from "./actions.js";
import type { Happening, Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { promptOf } from "./injected.js";
import { type Json, objectOf, objectsOf, stringOf, textsOf, unpacked } from "./json.js";

/** One session to a file, named by its path below the folder. */
export function findPlain(folder: string, search: Search): Transcript[] {
  return filesBelow(folder, /\.jsonl$/i, 3, search).flatMap((path) => {
    const sessionId = relative(folder, path)
      .replaceAll("\\", "/")
      .replace(/\.jsonl$/i, "");
    return transcriptIn(path, { source: "plain", sessionId }, () => plainRecord, search);
  });
}

export function plainRecord(given: Json): Happening[] {
  const record = Object.fromEntries(Object.entries(given).map(([key, value]) => [key.toLowerCase(), value]));
  const facts = { cwd: stringOf(record.cwd), branch: stringOf(record.branch), title: stringOf(record.title) };
  return [{ kind: "session", ...facts }, ...chatMessage(record)];
}

/** A message in the shape of OpenAI's chat API, which the plain format and Hermes share. */
export function chatMessage(message: Json): Happening[] {
  const texts = textsOf(message.content);
  switch (stringOf(message.role).toLowerCase()) {
    case "user":
      return promptOf(texts);
    case "assistant": {
      const listed = typeof message.tool_calls === "string" ? parseJson(message.tool_calls) : message.tool_calls;
      const calls = objectsOf(listed).map((call): Happening => {
        const tool = objectOf(call.function ?? call);
        return {
          kind: "call",
          callId: stringOf(call.id),
          action: actionOf(stringOf(tool.name), unpacked(tool.arguments)),
        };
      });
      return [{ kind: "reply", text: texts.join("\n") }, ...calls];
    }
    case "tool": {
      const text = texts.join("\n");
      const packed = text.startsWith("{") ? unpacked(text) : {};
      const output = [stringOf(packed.output), stringOf(packed.error)].join("\n").trim() || text;
      const failed = Boolean(message.is_error || packed.exit_code || packed.error);
      return [{ kind: "result", callId: stringOf(message.tool_call_id), output, failed }];
    }
    default:
      return [];
  }
}
