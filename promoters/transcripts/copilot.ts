import { basename, dirname } from "node:path";
import { actionOf } from "./actions.js";
import type { Happening, Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { promptOf } from "./injected.js";
import { type Json, objectOf, stringOf } from "./json.js";
import { ifNewer, unknown } from "./unknown.js";

/** Copilot has over a hundred kinds of event. Those of these families that are not read below say nothing new. */
const PASSED_OVER =
  /^(?:session|system|assistant|model|tool|hook|skill|subagent|permission|user_input|elicitation|external_tool|command|mcp|exit_plan_mode|pending_messages)\./;
/** It ends a command's output. What hooks added comes after it. */
const EXIT_LINE = /<(?:shellId: \w+ completed|exited) with exit code (-?\d+)>/;

export function findCopilot(folder: string, search: Search): Transcript[] {
  return filesBelow(folder, /^events\.jsonl$/, 1, search).flatMap((path) =>
    transcriptIn(path, { source: "copilot", sessionId: basename(dirname(path)) }, () => copilotRecord, search),
  );
}

export function copilotRecord(record: Json): Happening[] {
  const data = objectOf(record.data);
  const callId = stringOf(data.toolCallId);
  // A subagent's events lie among its parent's. Its work counts, and its words do not.
  const isSubagent = Boolean(record.agentId ?? data.parentToolCallId);
  switch (record.type) {
    case "session.start": {
      const { cwd, branch } = objectOf(data.context);
      return [{ kind: "session", cwd: stringOf(cwd), branch: stringOf(branch) }, ...ifNewer(data.version, 1)];
    }
    case "session.title_changed":
      return [{ kind: "session", title: stringOf(data.title) }];
    case "user.message": {
      // A skill's text and autopilot's nudges come as the user's messages too.
      const isTyped = !isSubagent && (data.source ?? "user") === "user" && !data.isAutopilotContinuation;
      return isTyped ? promptOf([stringOf(data.content)], stringOf(record.id)) : [];
    }
    case "assistant.message":
      return isSubagent ? [] : [{ kind: "reply", text: stringOf(data.content) }];
    case "tool.execution_start": {
      const input = typeof data.arguments === "string" ? { input: data.arguments } : objectOf(data.arguments);
      return [{ kind: "call", callId, action: actionOf(stringOf(data.toolName), input) }];
    }
    case "tool.execution_complete":
      return resultOf(callId, data);
    case "abort":
      return [{ kind: "interruption" }];
    default:
      return PASSED_OVER.test(stringOf(record.type)) ? [] : [unknown(record.type)];
  }
}

/** `success` only says that the tool ran. */
function resultOf(callId: string, { success, result, error }: Json): Happening[] {
  const { code, message } = objectOf(error);
  if (code === "denied") return [];
  if (code === "rejected") return [{ kind: "refusal", callId, words: stringOf(message).split(/feedback: /i)[1] ?? "" }];
  const [output = "", status = "0"] = stringOf(objectOf(result).content ?? message).split(EXIT_LINE);
  return [{ kind: "result", callId, output, failed: success === false || status !== "0" }];
}
