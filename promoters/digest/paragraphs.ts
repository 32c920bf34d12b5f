import { oneLine } from "../../notes/text.js";
import { inLines } from "./lines.js";
import { codeSpan } from "./wording.js";

interface Paragraph {
  text: string;
  /** How markdown marked it. Text pasted from a web page or a terminal has no marks. */
  mark?: "item" | "heading";
}

export const ITEM = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const HEADING = /^#{1,6} /;

/** What a person typed, a paragraph or list item to a line. */
export function typedLines(text: string): string[] {
  return withListsJoined(paragraphsOf(text)).flatMap(inLines);
}

/** The prose in a message, without code, logs and quotations, whether or not they are fenced. */
function paragraphsOf(message: string): Paragraph[] {
  const lines = withoutFences(withoutIndent(message)).split("\n");
  const code = lines.map(isCode);
  // An odd line or two among prose are more likely a command or an error that the person means.
  const keepsCode = code.filter(Boolean).length <= 2;
  const paragraphs: Paragraph[] = [];
  let open: Paragraph | undefined;
  for (const [place, line] of lines.entries()) {
    // A short line amid code is code too, such as a selector or an exception's message.
    const isAmidCode = code[place - 1] && code[place + 1] && !isSentence(line);
    const isDropped = /^\s*>/.test(line) || ((code[place] || isAmidCode) && !(keepsCode && line.length < 200));
    const text = oneLine(line.replace(ITEM, "").replace(HEADING, ""));
    if (isDropped || !/[\p{L}\p{N}]/u.test(text)) open = undefined;
    else if (open && /^\s*[\p{Ll}`]/u.test(line)) open.text += ` ${text}`;
    else {
      open = { text, mark: ITEM.test(line) ? "item" : HEADING.test(line) ? "heading" : undefined };
      paragraphs.push(open);
    }
  }
  return paragraphs;
}

/** Items that only finish the sentence before them stay with it: alone, "force-push" has lost its "never". */
function withListsJoined(paragraphs: Paragraph[]): string[] {
  const joined: string[] = [];
  let separator = "";
  for (const { text, mark } of paragraphs) {
    const isFragment = mark === "item" && /^\p{Ll}|^\S+(?: \S+)?$/u.test(text);
    if (separator && isFragment) joined.push(`${joined.pop()}${separator}${text}`);
    else joined.push(text);
    separator = text.endsWith(":") ? " " : separator && isFragment ? "; " : "";
  }
  return joined;
}

/** A terminal or a script may indent every line after the first, which does not make code of whole sentences. */
function withoutIndent(message: string): string {
  return message.replace(/^[ \t]{1,8}(?=\S)(.*)/gm, (line, rest: string) =>
    isSentence(rest) && /\p{L}[.!?]$/u.test(rest) ? rest : line,
  );
}

/** A fenced block of one short line stays, as inline code: it is usually the command that the sentence is about. */
function withoutFences(text: string): string {
  const kept: string[] = [];
  let block: { fence: string; lines: string[] } | undefined;
  for (const line of text.split(/\r\n?|\n/)) {
    const [, before = "", fence, after = ""] = /^([^`~]*)(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (!block) {
      const opens =
        fence !== undefined && !after.includes(fence) && (before.trim() === "" || /^[\w+#-]*\s*$/.test(after));
      kept.push(opens ? before : line);
      if (opens) block = { fence, lines: [] };
    } else if (fence?.startsWith(block.fence) && !/^\w/.test(after)) {
      const [only, second] = [...block.lines, before].filter((code) => code.trim());
      while (kept.at(-1)?.trim() === "") kept.pop();
      if (only && !second && only.length <= 160) kept.push(`${kept.pop() ?? ""} ${codeSpan(only)}`);
      kept.push("", after);
      block = undefined;
    } else block.lines.push(line);
  }
  // A fence that is never closed may be followed by more of the person's words.
  return [...kept, ...(block?.lines.filter(isSentence) ?? [])].join("\n");
}

export function isSentence(line: string): boolean {
  const words = line.trim().split(/\s+/);
  const plain = words.filter((word) => /^["'“(]?[\p{L}\p{M}'’-]+["'”)]?[.,;:!?]?$/u.test(word)).length;
  return !/^\s/.test(line) && words.length >= 4 && plain >= words.length * 0.7;
}

/** By its shape alone: indentation, a prefix as in diffs and logs, a line end as in code, or many symbols. */
export function isCode(line: string): boolean {
  if (line.trim() === "") return false;
  if (/^\s*>/.test(line)) return true;
  if (ITEM.test(line) && !/^[-+]\s{2}/.test(line)) return /[{};]\s*$/.test(line) && !isSentence(line.replace(ITEM, ""));
  if (/^(?:\t| {2}|[-+@$➜│|]|E {2}|\/\/|diff --git|index \w+\.\.|Traceback |\[?\d{4}-\d\d-\d\d[T ]\d)/.test(line))
    return true;
  if (isSentence(line) || line.length > 300) return (line.match(/[{}[\]<>=;"\\|]/g)?.length ?? 0) > line.length / 8;
  return /[{}[(;]\s*$|\w\(.*\):?\s*$|^[\w.]+ [-+:]?= |^(?:import|from|def|class|const|let|function) |^\s*[<)\]}]|[=_-]{4}|^\S+:\d+/.test(
    line,
  );
}
