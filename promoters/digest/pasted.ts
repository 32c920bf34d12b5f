import { SHELL_PROMPT } from "./output.js";
import { ITEM, isCode, isSentence } from "./paragraphs.js";

/** A stretch of a prompt: typed by the person, or pasted from a program's output or from a document. */
export interface Part {
  origin: "typed" | "output" | "document";
  text: string;
}

const SPEAKER = /^\W{0,3}(?:(user|human)|assistant|agent|ai|claude)\W{0,3}:/gim;
const FENCED = /(^[ \t]*(?:```|~~~)[^\n`]*\n[\s\S]*?\n[ \t]*(?:```|~~~)[ \t]*$)/m;
/** How programs start a line: a tag, a level, a frame of a stack, a test's verdict, or a list of key=value. */
const OUTPUT_LINE =
  /^(?:#*\[[^\]\n]{1,40}\](?!\()|(?:npm |[\w.]*)(?:[Ee]rror|ERROR|ERR!|fatal|panic|warning|WARN|Exception)(?:\[\w+\])?:|at \S+ \(|(?:ok|FAIL|PASS)\b(?: {2}|\t|$)|[✓✗×]|\w+=\S+ \w+=|exit status \d)/;
/** Typesetting that people seldom type into a prompt, and that agents, review tools and web pages are full of. */
const DOCUMENT_MARK = /^#{1,6} |\*\*[^*\n]+\*\*|^\|.*\||^\s*[•⏺]|^ {2,6}\p{Ll}.{60}| — | → |\w\.[a-z]{1,4}:\d+/gmu;
const FIRST_PERSON = /(?<!\S)(?:I|[Mm]y|me|[Pp]lease)(?![\w/-])/;

const DOCUMENT = { leastChars: 400, leastMarks: 3, unmarkedChars: 3000 };
/** What a person puts before or after a paste is about this long at most. */
const REMARK_CHARS = 300;

/** Where a conversation that the text quotes begins: it has lines under both speakers' names. */
export function quotedDialogueAt(text: string): number | undefined {
  const labels = [...text.matchAll(SPEAKER)];
  const hasBoth = labels.some(([, person]) => person) && labels.some(([, person]) => !person);
  return hasBoth ? labels[0]?.index : undefined;
}

/** Tells what the person typed from what they pasted, by its shape. In doubt it is pasted, which can make no rule. */
export function partsOf(prompt: string): Part[] {
  const text = prompt.replace(/\r\n?/g, "\n").replace(/\[Image #\d+\]/g, "");
  const dialogueAt = quotedDialogueAt(text) ?? text.length;
  const blocks = blocksOf(text.slice(0, dialogueAt)).flatMap(splitOutput);
  const parts = [
    ...withDocument(withOutputJoined(blocks)),
    { origin: "document", text: text.slice(dialogueAt) } as const,
  ];
  const merged: Part[] = [];
  for (const part of parts.filter((one) => one.text.trim())) {
    const last = merged.at(-1);
    if (last?.origin === part.origin) last.text += `\n\n${part.text}`;
    else merged.push({ ...part });
  }
  return merged;
}

/** Fenced code, and the paragraphs between. A paste often starts on the line of the words that introduce it. */
function blocksOf(text: string): string[] {
  const introduced = text.replace(/^([^\n]{10,300}?[:?]) +(?=[❯$] |\[\w)/, "$1\n\n");
  return introduced
    .split(FENCED)
    .flatMap((stretch, place) => (place % 2 === 1 ? stretch : stretch.split(/\n\s*\n/)))
    .filter((block) => block.trim());
}

function isOutputLine(line: string): boolean {
  return isSurelyOutput(line) || isCode(line);
}

/** It starts as output does, or it is long and fewer than half of its words are plain ones. */
function isSurelyOutput(line: string): boolean {
  if (SHELL_PROMPT.test(line) || OUTPUT_LINE.test(line)) return true;
  const words = line
    .replace(/`[^`]*`/g, "")
    .trim()
    .split(/\s+/);
  return (
    words.length >= 8 && words.filter((word) => /^\W?[\p{L}\p{M}'’-]+\W{0,2}$/u.test(word)).length < words.length / 2
  );
}

/** One block as typed, or as output with any typed sentences that stand before and after it. */
function splitOutput(block: string): Part[] {
  const lines = block.split("\n").filter((line) => line.trim());
  // A fence around one line is part of the sentence that introduces it.
  if (FENCED.test(block)) return [{ origin: lines.length > 3 ? "output" : "typed", text: block }];
  if (lines.every((line) => /^\s*>/.test(line))) return [{ origin: "document", text: block }];
  if (!isOutput(lines)) return [{ origin: "typed", text: block }];
  const isOwn = (line = ""): boolean => !isOutputLine(line) && isSentence(line) && isRemark(line);
  const from =
    isOwn(lines[0]) || (/^[^:]*\p{L} [^:]*[:?]\s*$/u.test(lines[0] ?? "") && !isOutputLine(lines[0] ?? "")) ? 1 : 0;
  const to = lines.length > from + 1 && isOwn(lines.at(-1)) ? -1 : lines.length;
  return [
    { origin: "typed", text: lines.slice(0, from).join("\n") },
    { origin: "output", text: lines.slice(from, to).join("\n") },
    { origin: "typed", text: lines.slice(to).join("\n") },
  ].filter((part): part is Part => part.text !== "");
}

function isOutput(lines: readonly string[]): boolean {
  const share = (test: (line: string) => boolean): number => lines.filter(test).length / lines.length;
  // Prose that a terminal has wrapped and indented is still prose.
  if (share((line) => line.length > 60 && isSentence(line.trim()) && !OUTPUT_LINE.test(line)) >= 0.5) return false;
  if (lines.length === 1) return lines.every((line) => isSurelyOutput(line) && !FIRST_PERSON.test(line));
  if (share(isOutputLine) >= 0.4 || lines.some((line) => SHELL_PROMPT.test(line))) return true;
  // Many short lines that are no list, and in which nobody speaks, are a log or a page's menus.
  const isBare = (line: string): boolean => !ITEM.test(line) && !/[.!?。]\s*$/.test(line) && !FIRST_PERSON.test(line);
  return lines.length >= 8 && share(isBare) >= 0.4;
}

/** Whether it reads as said to the agent: a question, an introduction, or words in the first person. */
function isRemark(text: string): boolean {
  return text.length <= REMARK_CHARS && (/[:?？：]\s*$|\b(?:you|we|let's)\b/i.test(text) || FIRST_PERSON.test(text));
}

/** A log has blank lines in it, and what stands between them is log too, unless it is a sentence of the person's. */
function withOutputJoined(parts: readonly Part[]): Part[] {
  const isBareOutput = ({ origin, text }: Part): boolean => origin === "output" && !FENCED.test(text);
  const [first, last] = [parts.findIndex(isBareOutput), parts.findLastIndex(isBareOutput)];
  return parts.map((part, place) => {
    const isWithin = place > first && place < last && part.origin === "typed";
    const isOwn = isRemark(part.text) || (!part.text.includes("\n") && isSentence(part.text));
    return isWithin && !isOwn ? { ...part, origin: "output" } : part;
  });
}

/** Marks a pasted plan, review or page: all but the few words that introduce it, and any that close the prompt. */
function withDocument(parts: readonly Part[]): Part[] {
  const typed = parts.filter(({ origin }) => origin === "typed").map(({ text }) => text);
  const marksIn = (text: string): number => text.match(DOCUMENT_MARK)?.length ?? 0;
  const whole = typed.join("\n");
  const leastMarks = FIRST_PERSON.test(whole) ? DOCUMENT.leastMarks : DOCUMENT.leastMarks - 1;
  const isTypeset = whole.length >= DOCUMENT.leastChars && marksIn(whole) >= leastMarks;
  const isImpersonal =
    whole.length >= DOCUMENT.unmarkedChars &&
    typed.slice(1).filter((text) => FIRST_PERSON.test(text) || ITEM.test(text)).length < typed.length / 10;
  if (!isTypeset && !(isImpersonal && typed.length > 5)) return [...parts];

  const split = parts.flatMap((part, place) => (place === 0 ? withIntroductionApart(part) : part));
  const isPlain = ({ origin, text }: Part): boolean => origin === "typed" && marksIn(text) === 0;
  const firstMarked = split.findIndex((part) => !isPlain(part));
  const opening = split.slice(0, firstMarked < 0 ? 3 : Math.min(3, firstMarked));
  const start = opening.findLastIndex(({ text }) => isRemark(text) || /^\p{Ll}/u.test(text)) + 1;
  const closes = (part: Part): boolean =>
    isPlain(part) && part.text.length <= REMARK_CHARS && /^\p{Ll}|[?？]\s*$|\b[Pp]lease\b/u.test(part.text);
  const end = split.findLastIndex((part) => !closes(part)) + 1;
  return split.map((part, place) => {
    // Code within a document belongs to it.
    const isText = part.origin === "typed" || FENCED.test(part.text);
    return place >= start && place < end && isText ? { ...part, origin: "document" } : part;
  });
}

function withIntroductionApart(part: Part): Part[] {
  const [, introduction, rest] = /^(.{1,300}[:?]) *\n([\s\S]+)/.exec(part.text) ?? [];
  if (part.origin !== "typed" || !introduction || !rest) return [part];
  return [introduction, rest].map((text) => ({ origin: "typed", text }));
}
