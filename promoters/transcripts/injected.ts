import type { Happening } from "./events.js";

/** These are never a person's words, wherever they stand. */
const ALWAYS_INJECTED = /^(?:stillroom-memory|system-reminder|INSTRUCTIONS)$/;
/** These wrap the person's own words. */
const SPOKEN = /^user[-_](?:query|request|message|prompt|input)$/;
/** Agents name their wrappers with a hyphen or an underscore, which HTML's own tags never have. */
const OPENING = /<([a-z]{1,30}(?:[-_][a-z]{1,30}){1,5}|INSTRUCTIONS)(?:\s[^<>]{0,500})?>/g;

/** How the messages begin that agents put in the user's place with no wrapper. */
const UNWRAPPED = [
  "Caveat: The messages below",
  "Base directory for this skill:",
  "This session is being continued from a previous conversation",
  "Stop hook feedback:",
  "[Image: ",
  "# AGENTS.md instructions",
  "Another language model started to solve this problem",
  "[CONTEXT COMPACTION",
  "[CONTEXT SUMMARY",
  "Read HEARTBEAT.md",
  "Pre-compaction memory flush",
  "A new session was started via",
];

/** A program's whole message: what follows the banner or the closing tag is the program's too. */
const PROGRAM_MESSAGE =
  /^\s*(?:<(?:task-notification|teammate-message|subagent_notification)\b|\[(?:SYSTEM\b|System:))/;

/** Whether the text is one element and nothing else, as in `<skill>…</skill>`. */
export function isOneElement(text: string): boolean {
  const [, name] = /^\s*<([\w-]{1,60})[\s>]/.exec(text) ?? [];
  return name !== undefined && !SPOKEN.test(name) && text.trimEnd().endsWith(`</${name}>`);
}

/** What is left of a user message without reminders, editor state, recalled memories, skill bodies and recaps. */
export function ownWords(message: string): string {
  const text = withoutWrapped(message).trim();
  const isProgram = PROGRAM_MESSAGE.test(message) || PROGRAM_MESSAGE.test(text);
  return isProgram || UNWRAPPED.some((start) => text.startsWith(start)) ? "" : text;
}

/** The prompt in the blocks of a user message, if the person said anything in them. */
export function promptOf(blocks: readonly string[], id?: string): Happening[] {
  const text = blocks.map(ownWords).join("\n\n").trim();
  return text ? [{ kind: "prompt", text, id: id || undefined }] : [];
}

/** Drops each wrapper that opens a line, with what it holds. One that is mentioned inside a sentence stays. */
export function withoutWrapped(text: string): string {
  const neverClosed = new Set<string>();
  let kept = "";
  let from = 0;
  for (const { 0: tag, 1: name = "", index } of text.matchAll(OPENING)) {
    // Each failed search reads to the end, so only a few are allowed.
    const isKnown = ALWAYS_INJECTED.test(name);
    if (index < from || (neverClosed.size > 20 && !isKnown)) continue;
    const opensLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(from, index - 80), index));
    if (!opensLine && !isKnown) continue;
    const closing = neverClosed.has(name) ? -1 : text.indexOf(`</${name}>`, index);
    if (closing < 0 && isKnown && opensLine) return kept + text.slice(from, index);
    if (closing < 0) neverClosed.add(name);
    else {
      kept +=
        text.slice(from, index) + (SPOKEN.test(name) ? withoutWrapped(text.slice(index + tag.length, closing)) : "");
      from = closing + name.length + 3;
    }
  }
  return kept + text.slice(from);
}

/** What the first `<name>` holds, if the text has one. */
export function inside(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + name.length + 2, end).trim();
}
