import { basename, join } from "node:path";
import { sha256 } from "../../notes/text.js";
import { actionOf, commandOf } from "./actions.js";
import type { Action, Happening, Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { inside, isOneElement, ownWords } from "./injected.js";
import { type Json, objectOf, objectsOf, stringOf, textsOf, unpacked } from "./json.js";
import type { Interpreter } from "./records.js";
import { knowing } from "./unknown.js";

export const ROLLOUT = /^rollout-.*\.jsonl(?:\.zst)?$/;
/** The last line has the bare items of the earliest files. */
const TYPES = `session_meta turn_context response_item event_msg compacted world_state token_usage_record
  message reasoning function_call function_call_output local_shell_call`.split(/\s+/);

export function findCodex(home: string, search: Search): Transcript[] {
  return ["sessions", "archived_sessions"]
    .flatMap((folder) => filesBelow(join(home, folder), ROLLOUT, 3, search))
    .flatMap((path) => codexIn(path, search));
}

export function codexIn(path: string, search: Search): Transcript[] {
  const sessionId = basename(path).replace(/^rollout-(?:[\d-]{10}T[\d-]{8}-)?|(?:_[^_]*)?\.jsonl(?:\.zst)?$/g, "");
  const [, day, time] = /^rollout-([\d-]{10})T([\d-]{8})-/.exec(basename(path)) ?? [];
  const startedMs = Date.parse(`${day}T${time?.replaceAll("-", ":")}`) || undefined;
  const found = transcriptIn(path, { source: "codex", sessionId }, () => knowing(TYPES, codex()), search);
  return found.map((transcript) => ({ ...transcript, startedMs }));
}

/** Reads all three generations: bare items, wrapped items with message events, and `item_completed` events. */
export function codex(): Interpreter {
  /** The session that this one's history began in, so that a fork's copies of prompts keep their ids. */
  let lineage = "";
  const promptTurns: number[] = [];
  let lastPrompt: { text: string; channels: Set<string> } | undefined;

  /** Codex writes a prompt once for each kind of record, so the same words count again only in the same kind. */
  function prompt(texts: string[], channel: string, turn: number): Happening[] {
    const text = texts.map(requestIn).filter(Boolean).join("\n\n");
    if (!text) return [];
    const words = text.replace(/\s+/g, "");
    if (lastPrompt?.text === words && !lastPrompt.channels.has(channel)) {
      lastPrompt.channels.add(channel);
      return [];
    }
    lastPrompt = { text: words, channels: new Set([channel]) };
    promptTurns.push(turn);
    return [{ kind: "prompt", text, id: lineage ? sha256(`${lineage} ${promptTurns.length} ${words}`) : undefined }];
  }

  function fromItem(item: Json, turn: number): Happening[] {
    const callId = stringOf(item.call_id ?? item.id);
    const done = (action: Action, failed: boolean): Happening[] => [
      { kind: "call", callId, action },
      { kind: "result", callId, output: stringOf(item.aggregated_output), failed },
    ];
    switch (item.type) {
      case "message": {
        const texts = textsOf(item.content);
        if (item.role === "assistant") return [{ kind: "reply", text: texts.join("\n") }];
        if (item.role !== "user") return [];
        const context = texts.find((text) => text.startsWith("<environment_context>")) ?? "";
        const cwd = inside(context, "cwd") ?? /^Current working directory: (.+)/m.exec(context)?.[1];
        // Codex adds context to the user's turn as items of one element. What the person sent is also in an event.
        const spoken = texts.filter((text) => !isOneElement(text));
        return [{ kind: "session", cwd }, ...prompt(spoken, "item", turn)];
      }
      case "user_message":
        return prompt([stringOf(item.message)], "event", turn);
      case "UserMessage":
        return prompt(textsOf(item.content), "completed", turn);
      case "agent_message":
      case "AgentMessage":
        return [{ kind: "reply", text: textsOf(item.message ?? item.content).join("\n") }];
      case "function_call":
        return [{ kind: "call", callId, action: actionOf(stringOf(item.name), unpacked(item.arguments)) }];
      case "custom_tool_call":
        return [{ kind: "call", callId, action: actionOf(stringOf(item.name), item) }];
      case "local_shell_call":
        return [{ kind: "call", callId, action: actionOf("shell", objectOf(item.action)) }];
      case "function_call_output":
      case "custom_tool_call_output":
        return [resultOf(callId, item.output)];
      case "CommandExecution":
        if (item.status === "declined") return [{ kind: "refusal", callId, words: "" }];
        return done({ type: "command", command: commandOf(item.command) }, Boolean(item.exit_code));
      case "FileChange": {
        const files = [
          ...Object.keys(objectOf(item.changes)),
          ...objectsOf(item.changes).map(({ path }) => stringOf(path)),
        ];
        return done({ type: "edit", files }, item.status === "failed" || item.status === "declined");
      }
      case "McpToolCall":
        return done({ type: "other", name: stringOf(item.tool) }, false);
      case "thread_name_updated":
        return [{ kind: "session", title: stringOf(item.thread_name) }];
      case "turn_aborted":
        return (item.reason ?? "interrupted") === "interrupted" ? [{ kind: "interruption" }] : [];
      case "thread_rolled_back": {
        const toTurn =
          typeof item.num_turns === "number" && item.num_turns > 0 && promptTurns.splice(-item.num_turns)[0];
        return toTurn ? [{ kind: "rewind", toTurn }] : [];
      }
      default:
        return [];
    }
  }

  return (record, turn) => {
    const payload = objectOf(record.payload ?? record);
    if (record.type === "turn_context") return [{ kind: "session", cwd: stringOf(payload.cwd) }];
    if (record.type !== "session_meta" && (record.type || !record.id)) {
      return fromItem(payload.type === "item_completed" ? objectOf(payload.item) : payload, turn);
    }
    const { subagent } = objectOf(payload.source);
    const parent = objectOf(objectOf(subagent).thread_spawn).parent_thread_id;
    lineage = stringOf(payload.forked_from_id ?? parent ?? payload.id);
    const git = objectOf(payload.git);
    const place = { cwd: stringOf(payload.cwd), branch: stringOf(git.branch), origin: stringOf(git.repository_url) };
    return [{ kind: "session", ...place, unattended: payload.source === "exec", delegated: Boolean(subagent) }];
  };
}

/** The editor extension puts the open files first, and the request under a heading. */
function requestIn(text: string): string {
  return ownWords(text.split(/^## My request for Codex:/m).at(-1) ?? "");
}

function resultOf(callId: string, given: unknown): Happening {
  const text = textsOf(objectOf(given).content ?? given).join("\n");
  const packed = text.startsWith("{") ? unpacked(text) : {};
  if (/^[\w ]{0,30}(?:rejected|aborted) by user/.test(text)) return { kind: "refusal", callId, words: "" };
  const head = text.slice(0, 300);
  const code =
    objectOf(packed.metadata).exit_code ?? /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(head)?.[1];
  const body = /^Output:\r?\n/m.exec(head);
  const output = "output" in packed ? stringOf(packed.output) : text.slice(body ? body.index + body[0].length : 0);
  return { kind: "result", callId, output, failed: code === undefined ? undefined : code !== 0 && code !== "0" };
}
