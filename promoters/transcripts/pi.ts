import { basename } from "node:path";
import { actionOf } from "./actions.js";
import { followBranches } from "./branches.js";
import type { Happening, Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { promptOf, withoutWrapped } from "./injected.js";
import { blocksOf, type Json, objectOf, stringOf, textsOf, timeOf, unpacked } from "./json.js";
import type { Interpreter } from "./records.js";
import { ifNewer, knowing } from "./unknown.js";

const TYPES = `session session_info message model_change thinking_level_change usage compaction context_edit
  branch_summary custom custom_message label reset leaf`.split(/\s+/);

export function findPi(folder: string, search: Search): Transcript[] {
  return filesBelow(folder, /\.jsonl$/, 1, search).flatMap((path) => {
    const sessionId = basename(path, ".jsonl").replace(/^[\dTZ-]+_/, "");
    return transcriptIn(path, { source: "pi", sessionId }, pi, search);
  });
}

/** Reads pi's records, which OpenClaw writes too. `unwrap` takes off what the agent put round a message's text. */
export function pi(unwrap: (text: string) => string = withoutSkill, newestVersion = 3): Interpreter {
  const follow = followBranches();
  return knowing(TYPES, (record, turn) => {
    if (record.type === "session")
      return [{ kind: "session", cwd: stringOf(record.cwd) }, ...ifNewer(record.version, newestVersion)];
    const id = stringOf(record.id);
    // Record ids are short, so the time is needed to tell a copy from a stranger.
    const promptId = id && record.timestamp ? `${id} ${timeOf(record.timestamp)?.getTime()}` : undefined;
    const happened = record.type === "message" ? fromMessage(objectOf(record.message), promptId, unwrap) : [];
    if (record.type === "session_info") happened.push({ kind: "session", title: stringOf(record.name) });
    return follow({ id, parent: stringOf(record.parentId), turn }, happened);
  });
}

/** `/skill:name` puts the skill's text before what was typed. */
function withoutSkill(text: string): string {
  return text.startsWith("<skill ") ? (text.split("</skill>").at(-1) ?? "") : text;
}

function fromMessage(message: Json, id: string | undefined, unwrap: (text: string) => string): Happening[] {
  const texts = textsOf(message.content);
  switch (message.role) {
    case "user": {
      const origin = objectOf(message.provenance).kind ?? "external_user";
      return origin === "external_user" ? promptOf(texts.map(unwrap), id) : [];
    }
    case "assistant": {
      const happened = blocksOf(message.content).flatMap(fromBlock);
      return message.stopReason === "aborted" ? [...happened, { kind: "interruption" }] : happened;
    }
    case "toolResult": {
      const failed = Boolean(message.isError || objectOf(message.details).exitCode);
      const output = withoutWrapped(texts.join("\n")).replace(/^\(?Command exited with code \d+\)?$/m, "");
      return [{ kind: "result", callId: stringOf(message.toolCallId), output, failed }];
    }
    case "bashExecution": {
      const callId = "user-shell";
      // A command typed after `!!` is kept from the model, and so from memory.
      if (message.excludeFromContext) return [];
      return [
        { kind: "call", callId, action: { type: "command", command: stringOf(message.command) }, byUser: true },
        { kind: "result", callId, output: stringOf(message.output), failed: Boolean(message.exitCode) },
      ];
    }
    default:
      return [];
  }
}

function fromBlock({ type, text, id, name, arguments: input }: Json): Happening[] {
  if (type === "text") return [{ kind: "reply", text: stringOf(text).replace(/\[\[reply_to[^\]]{0,80}\]\]/, "") }];
  if (type !== "toolCall") return [];
  return [{ kind: "call", callId: stringOf(id), action: actionOf(stringOf(name), unpacked(input)) }];
}
