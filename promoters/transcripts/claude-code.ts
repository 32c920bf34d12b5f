import { actionOf } from "./actions.js";
import { followBranches } from "./branches.js";
import type { Happening } from "./events.js";
import { inside, ownWords, withoutWrapped } from "./injected.js";
import { blocksOf, type Json, objectOf, stringOf, textsOf } from "./json.js";
import type { Interpreter } from "./records.js";

const USER_SHELL = "user-shell";
const REFUSED = /^The user doesn't want to/;
const REASON = /(?:reason for the rejection|the user said):/i;
/** The call never ran: the agent slipped, or lacked permission. */
const NEVER_RAN =
  /^<tool_use_error>|^\[Request interrupted|^[^\n]{0,400}(?:requires? approval|requested permissions|was blocked|[Pp]ermission (?:to use|for this)|hook error)/;

/** Reads Claude Code's records. In a subagent's own file, the sidechain is the conversation. */
export function claudeCode(isSubagentFile = false): Interpreter {
  const follow = followBranches();
  const tools = new Map<string, string>();

  function fromAssistant(record: Json): Happening[] {
    const message = objectOf(record.message);
    if (record.isApiErrorMessage || message.model === "<synthetic>") return [];
    return blocksOf(message.content).flatMap((block): Happening[] => {
      if (block.type === "text") return [{ kind: "reply", text: stringOf(block.text) }];
      if (block.type !== "tool_use") return [];
      const [callId, action] = [stringOf(block.id), actionOf(stringOf(block.name), objectOf(block.input))];
      tools.set(callId, action.type);
      return [{ kind: "call", callId, action }];
    });
  }

  function fromResult(block: Json, record: Json): Happening[] {
    const callId = stringOf(block.tool_use_id);
    const output = textsOf(block.content).join("\n");
    const type = tools.get(callId);
    tools.delete(callId);
    if (!block.is_error) {
      const answers = Object.entries(objectOf(objectOf(record.toolUseResult).answers));
      const answered = answers.map(
        ([question, answer]): Happening => ({ kind: "answer", question, answer: stringOf(answer) }),
      );
      return [{ kind: "result", callId, output, failed: false }, ...answered];
    }
    if (REFUSED.test(output)) {
      const words = output.split(REASON)[1]?.split("\n\nNote: The user's next message")[0] ?? "";
      return [{ kind: "refusal", callId, words: ownWords(words) }];
    }
    if (NEVER_RAN.test(output)) return [];
    // Some versions give the person's reason with no marker. A plan cannot fail in any other way.
    if (type === "plan" && !/^Error|Exit plan mode/.test(output))
      return [{ kind: "refusal", callId, words: ownWords(output) }];
    return [{ kind: "result", callId, output, failed: true }];
  }

  function fromUser(record: Json): Happening[] {
    const { content } = objectOf(record.message);
    const results = blocksOf(content).flatMap((block) =>
      block.type === "tool_result" ? fromResult(block, record) : [],
    );
    const isInjected = record.isCompactSummary || record.sourceToolUseID || !isFromPerson(record);
    return isInjected ? results : [...results, ...typed(content, record)];
  }

  return (record, turn) => {
    const link = { id: stringOf(record.uuid), parent: stringOf(record.parentUuid), turn };
    if (record.type !== "user" && record.type !== "assistant") {
      const happened = fromOther(record);
      // Input that was queued arrives in the middle of a turn, so it never marks a rewind.
      return follow(happened.length > 0 ? { ...link, parent: "" } : link, happened);
    }
    const happened = record.type === "user" ? fromUser(record) : fromAssistant(record);
    const isAside = record.isSidechain === true && !isSubagentFile;
    const facts = { cwd: stringOf(record.cwd), branch: stringOf(record.gitBranch), delegated: isSubagentFile };
    return follow(link, [
      { kind: "session", ...facts, unattended: record.entrypoint === "sdk-cli" },
      ...happened.filter(({ kind }) => !isAside || kind === "call" || kind === "result"),
    ]);
  };
}

function fromOther(record: Json): Happening[] {
  const attachment = objectOf(record.attachment);
  const title = stringOf(record.customTitle ?? record.aiTitle);
  if (title) return [{ kind: "session", title }];
  if (record.type === "worktree-state")
    return [{ kind: "session", mainFolder: stringOf(objectOf(record.worktreeSession).originalCwd) }];
  if (record.type === "pr-link") return [{ kind: "link", url: stringOf(record.prUrl) }];
  const isTyped =
    (attachment.commandMode ?? "prompt") === "prompt" &&
    isFromPerson(attachment) &&
    isFromPerson(record) &&
    !record.isSidechain;
  return attachment.type === "queued_command" && isTyped ? typed(attachment.prompt, record) : [];
}

/** Older versions state no origin. */
function isFromPerson({ origin, promptSource, isMeta }: Json): boolean {
  return (objectOf(origin).kind ?? origin ?? "human") === "human" && promptSource !== "system" && !isMeta;
}

/** Each block is tested alone, since the real prompt often follows an injected one. */
function typed(content: unknown, record: Json): Happening[] {
  const happened: Happening[] = [];
  const words: string[] = [];
  for (const text of textsOf(content)) {
    const opening = text.trimStart().slice(0, 40);
    if (opening.startsWith("[Request interrupted by user")) happened.push({ kind: "interruption" });
    else if (opening.startsWith("<bash-input>")) {
      const command = inside(text, "bash-input") ?? "";
      happened.push({ kind: "call", callId: USER_SHELL, action: { type: "command", command }, byUser: true });
    } else if (opening.startsWith("<bash-std")) {
      const output = [inside(text, "bash-stdout"), inside(text, "bash-stderr")].join("\n");
      happened.push({ kind: "result", callId: USER_SHELL, output });
    } else words.push(opening.startsWith("<command-") ? slashCommand(text) : ownWords(text));
  }
  const text = words.filter(Boolean).join("\n\n");
  const id = stringOf(record.uuid) && stringOf(record.uuid) + stringOf(record.timestamp);
  // Claude Code opens a session with the plan that was approved in the last one, between words of its own.
  const plan = stringOf(record.planContent);
  if (text && plan) return [...happened, { kind: "prompt", text: plan, id, isPasted: true }];
  return text ? [...happened, { kind: "prompt", text, id }] : happened;
}

/** Arguments of several words are a request. One word, as in `/model opus`, is a setting. */
function slashCommand(text: string): string {
  const words = withoutWrapped(inside(text, "command-args") ?? "");
  return /\s/.test(words) ? `${inside(text, "command-name") ?? ""} ${words}`.trim() : "";
}
