import { oneLine, shorten } from "../../notes/text.js";
import { codeSpan } from "./wording.js";

const MAX_PROMPT_CHARS = 12_000;
const MAX_LINE_CHARS = 700;
const ITEM = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:[A-Z]|e\.g|i\.e|vs|Dr|Mrs?|Ms|St)\.)\s+(?=[^a-z\s])|(?<=[。！？])/;
const SPEAKER = /^\W{0,3}(?:(user|human)|assistant|agent|ai|claude)\W{0,3}:/gim;

/** Where a conversation that the text quotes begins: it has lines under both speakers' names. */
export function quotedDialogueAt(text: string): number | undefined {
  const labels = [...text.matchAll(SPEAKER)];
  const hasBoth = labels.some(([, person]) => person) && labels.some(([, person]) => !person);
  return hasBoth ? labels[0]?.index : undefined;
}

/** What the person wrote, a paragraph or list item to a line, without the code, logs and pages that they pasted. */
export function ownProse(prompt: string): string[] {
  const typed = prompt
    .slice(0, quotedDialogueAt(prompt))
    .replace(/\\$/gm, "")
    .replace(/\[Image #\d+\]/g, "");
  const paragraphs = withoutPastedPage(paragraphsOf(typed));
  let room = MAX_PROMPT_CHARS;
  return paragraphs.flatMap(inLines).filter((line, place, lines) => {
    room -= line.length;
    // The request is often last, so the end is kept however long the middle is.
    return room > 0 || place >= lines.length - 2;
  });
}

/** The agent's reply in at most `maxChars`: its own first sentences, without code, tables or exclamations. */
export function gist(reply: string, maxChars: number): string {
  const sentences = sentencesOf(reply).filter((sentence) => !/^(?:\S+ ){0,3}\S+!$/.test(sentence));
  let text = "";
  for (const sentence of sentences) {
    if (text.length + sentence.length > maxChars && text.length > maxChars / 2) break;
    text = text === "" ? sentence : `${text}${/[.!?:;,。]$/.test(text) ? "" : ";"} ${sentence}`;
  }
  // An introduction to something that was left out.
  return shorten(text, maxChars)
    .replace(/(?<=[.!?;]) [^.!?;]{0,120}:$|:$/, "")
    .replace(/;$/, ".");
}

/** The question on which a reply ends, if it does. */
export function closingQuestion(reply: string): string | undefined {
  const question = sentencesOf(reply)
    .slice(-2)
    .findLast((sentence) => /[?？]$/.test(sentence));
  return question && shorten(question, 200);
}

function sentencesOf(reply: string): string[] {
  const plain = reply
    .replace(/^#{1,6} .*|^[ \t]*\|.*/gm, "")
    .replace(/\*\*|\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F|[✓✗]/gu, "")
    .replace(/\[([^[\]\n]{1,200})\]\((?!http)[^()\n]{1,300}\)/g, "$1");
  return paragraphsOf(plain).flatMap((paragraph) => paragraph.split(SENTENCE_END));
}

function paragraphsOf(text: string): string[] {
  const lines = withoutFences(text).split("\n");
  const code = lines.map(isCode);
  const paragraphs: string[] = [];
  let isOpen = false;
  for (const [place, line] of lines.entries()) {
    // A short line amid code is code too, such as a selector or an exception's message.
    const isAmidCode = code[place - 1] && (code[place + 1] || /^\s/.test(line)) && !isSentence(line);
    // One odd line among prose is more likely a command or an error that the person means.
    const isAlone =
      !code[place - 1] && !code[place + 1] && line.length < 200 && /\p{L}/u.test(line) && !/^\s*>/.test(line);
    const words = oneLine(line.replace(ITEM, "").replace(/^#{1,6} /, ""));
    if (!/[\p{L}\p{N}]/u.test(words) || isAmidCode || (code[place] && !isAlone)) isOpen = false;
    else if (isOpen && /^[\p{Ll}`]/u.test(line)) paragraphs.push(`${paragraphs.pop()} ${words}`);
    else {
      paragraphs.push(words);
      isOpen = true;
    }
  }
  return paragraphs;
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

function isSentence(line: string): boolean {
  const words = line.trim().split(/\s+/);
  const plain = words.filter((word) => /^["'“(]?[\p{L}\p{M}'’-]+["'”)]?[.,;:!?]?$/u.test(word)).length;
  return !/^\s/.test(line) && words.length >= 4 && plain >= words.length * 0.7;
}

/** By its shape alone: indentation, a prefix as in diffs and logs, a line end as in code, or many symbols. */
function isCode(line: string): boolean {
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

/** A few words that end in a question or a colon, and then pages of text, are a request and something pasted. */
function withoutPastedPage(paragraphs: string[]): string[] {
  const leadIn = paragraphs.slice(0, 3).findIndex((paragraph) => /[?:？：]$/.test(paragraph));
  const rest = paragraphs.slice(leadIn + 1);
  const restChars = rest.reduce((sum, { length }) => sum + length, 0);
  const speaksAsSelf = rest.filter((paragraph) => /\b(?:I|[Ww]e|[Mm]y|[Oo]ur|me|[Pp]lease)\b/.test(paragraph));
  const isPage = leadIn >= 0 && rest.length > 15 && restChars > 2500 && speaksAsSelf.length < rest.length / 10;
  if (!isPage) return paragraphs;
  const closing = rest.slice(-1).filter((last) => speaksAsSelf.includes(last) || last.endsWith("?"));
  return [...paragraphs.slice(0, leadIn + 1), ...closing];
}

/** A long paragraph is divided between sentences, so that forgetting one line takes little else with it. */
function inLines(paragraph: string): string[] {
  const lines: string[] = [];
  for (const sentence of paragraph.split(SENTENCE_END)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + sentence.length < MAX_LINE_CHARS) {
      lines[lines.length - 1] = `${last}${/[。！？]$/.test(last) ? "" : " "}${sentence}`;
    } else lines.push(shorten(sentence, MAX_PROMPT_CHARS / 3));
  }
  return lines;
}
