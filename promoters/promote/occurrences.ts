import type { Day } from "../../notes/dates.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { type NoteFacts, textOf } from "../../notes/note.js";
import { lineBreaks } from "../../notes/passages.js";
import { fingerprint } from "../../notes/text.js";
import { type ParsedDigest, type ParsedStatement, parseDigest } from "../digest/format.js";
import { clausesOf, REASON } from "../language/clauses.js";
import { asSentence } from "../language/words.js";
import { parseScribeDay, type ScribeItem } from "./scribe.js";
import { signalsWhere } from "./signals.js";
import { doubtsOf, type Reading, readSpeech } from "./speech.js";

/** Where in a session something was said. */
export interface Place {
  /** In the session note, from 1. */
  line: number;
  session: string;
  day: Day;
  /** An ISO instant no later than the turn, where one is known. It orders the sessions of a day. */
  time?: string;
  transcript?: string;
  /** A line of the transcript, or the id of a record in it. */
  turn?: number | string;
}

/** One occasion on which something was said or happened. */
export interface Occurrence extends Reading, Place {
  /** The fingerprint of its line in the session note. */
  mark: string;
  /** Names the prompt around it, if that has more in it. A scheduler sends the same one every time. */
  prompt?: string;
}

type Unmarked = Omit<Occurrence, "mark">;

const CAUSE =
  /\b(?:because|root cause|caused by|due to|fixed by|resolved by|workaround|the fix (?:is|was)|(?:fails?|breaks?) (?:unless|without|when|if)|only works)\b/i;
const OTHER_SPEAKER = /^(?:assistant|agent|ai|bot|system|tool|function)$/i;
const LONG_TURN = { chars: 1500, paragraphs: 6 };
const MAX_LINE_CHARS = 20_000;

/** Everything in a session note that might last. It may be a digest, a day file of scribe's, or a raw event. */
export function occurrencesIn(text: string, note: NoteFacts, day: Day): Occurrence[] {
  const digest = parseDigest(text);
  const lines = text.split("\n");
  const found = digest?.statements.length
    ? inDigest(digest)
    : note.kind === "episode"
      ? inEvent(text, note, day)
      : inScribeDay(text, day);
  return found.map((occurrence) => ({ ...occurrence, mark: fingerprint(lines[occurrence.line - 1] ?? "") }));
}

/** Only what a person typed: no script's prompt, nothing pasted, and none of the agent's words. */
function inDigest({ statements, sessionId, transcript, created, unattended }: ParsedDigest): Unmarked[] {
  const typed = statements.filter(({ speaker, subagent }) => speaker === "user" && !subagent && !unattended);
  const turns = new Map<number, string[]>();
  for (const { turn, text } of typed) if (!turns.get(turn)?.push(text)) turns.set(turn, [text]);

  const read = ({ text, mark, about, turn }: ParsedStatement, next?: ParsedStatement): Reading[] => {
    const isCorrection = mark === "correction";
    const position = {
      isCorrection,
      stopped: isCorrection ? about : undefined,
      isBuried: isBuried(turns.get(turn) ?? [], text),
    };
    // A digest breaks a very long sentence at a comma, which may fall within a clause.
    const runOn = text.endsWith(",") && next?.turn === turn ? clausesOf(next.text)[0]?.text : undefined;
    return readSpeech(`${text} ${runOn ?? ""}`.trim().slice(0, MAX_LINE_CHARS), position);
  };
  return typed.flatMap((statement, place) => {
    const { line, day, turn } = statement;
    const where = { line, day, turn, session: sessionId, time: created, transcript };
    return read(statement, typed[place + 1]).map((reading) => ({
      ...reading,
      ...where,
      prompt: promptOf(turns.get(turn)?.join(" ") ?? "", reading),
    }));
  });
}

function inEvent(text: string, note: NoteFacts, day: Day): Unmarked[] {
  const { bodyStart } = readFrontmatter(text);
  const firstLine = lineBreaks(text.slice(0, bodyStart)) + 1;
  const body = text.slice(bodyStart);
  const metadata: { role?: unknown } = Object(note.fields.metadata);
  let speaker = textOf(note.fields.role) ?? textOf(metadata.role) ?? "user";
  let isCode = false;
  return body.split("\n").flatMap((line, place) => {
    const [label = "", name] =
      /^\W{0,4}(user|human|assistant|agent|ai|bot|system|tool)\W{0,2}:\W{0,2} /i.exec(line) ?? [];
    speaker = name ?? speaker;
    if (/^\s*```/.test(line)) isCode = !isCode;
    if (isCode || OTHER_SPEAKER.test(speaker) || /^(?:#+ |>)/.test(line)) return [];
    const where = { line: firstLine + place, day, time: note.createdAt, session: note.scope.session ?? day };
    const words = line.slice(label.length, MAX_LINE_CHARS).replace(/^[-*] /, "");
    const readings = readSpeech(words);
    return readings.map((reading) => ({ ...reading, ...where, prompt: promptOf(body, reading) }));
  });
}

function inScribeDay(text: string, day: Day): Unmarked[] {
  return parseScribeDay(text).flatMap(({ session, turn, transcript, items }) =>
    items.flatMap((item) =>
      readSummary(item).map((reading) => ({ ...reading, line: item.line, day, session, turn, transcript })),
    ),
  );
}

/** scribe's model has already sorted each line under a label. */
function readSummary({ label, text }: ScribeItem): Reading[] {
  const spoken = readSpeech(text.slice(0, MAX_LINE_CHARS));
  const stated = spoken.filter(({ signals }) => signals.includes("standing") || signals.includes("preference"));
  if (stated.length > 0) return stated;
  const whole = { statement: asSentence(text), quote: text };
  const isDecision =
    /^deci/.test(label) || spoken.some(({ kind }) => kind === "decision") || /^(?:decided|chose)\b/i.test(text);
  if (isDecision) {
    const signals = signalsWhere({ decision: true, reason: REASON.test(text) });
    return [{ ...whole, kind: "decision", signals: [...signals, ...doubtsOf(text)] }];
  }
  if (label !== "found" && !(label === "done" && CAUSE.test(text))) return spoken;
  const signals = signalsWhere({ finding: true, cause: label === "found" && CAUSE.test(text) });
  return [{ ...whole, kind: "fact", signals: [...signals, ...doubtsOf(text)] }];
}

function isBuried(turn: readonly string[], paragraph: string): boolean {
  const isLong = turn.length > LONG_TURN.paragraphs && turn.join("").length > LONG_TURN.chars;
  return isLong && turn[0] !== paragraph && turn.at(-1) !== paragraph;
}

function promptOf(turn: string, { quote }: Reading): string | undefined {
  // The opening alone, since such prompts often end with the time.
  return turn.length > quote.length + 60 ? fingerprint(turn.replace(/\d+/g, "").slice(0, 100)) : undefined;
}
