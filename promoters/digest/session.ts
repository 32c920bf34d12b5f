import type { Redactor } from "../../notes/redact/redact.js";
import { sha256 } from "../../notes/text.js";
import type { Action, Readable, SessionFacts, TranscriptEvent } from "../transcripts/events.js";
import { Condenser, type Deed, type Step } from "./steps.js";

/** One transcript, boiled down. Only the folders and the origin in `facts` are not redacted. */
export interface Condensed {
  path: string;
  facts: SessionFacts;
  steps: Step[];
  /** Names each of its own prompts, so that a copy in another file can be known. */
  promptIds: string[];
  secrets: number;
  brokenLines: number;
  longLines: number[];
  /** How often it had each kind of record that its reader does not know. */
  unknown: Map<string, number>;
  /** How many of the person's turns were dropped to keep within the limit. */
  leftOut: number;
}

/** A session as it was read, and then its subagents. */
export type Sessions = [Condensed, ...Condensed[]];

export interface Reading {
  redactor: Redactor;
  /** Whether another session's digest has this prompt already. */
  isCopy(promptId: string): boolean;
  signal?: AbortSignal;
}

/** Bounds memory, and keeps a digest far below the limit on a note's size. */
const MAX_KEPT_CHARS = 4_000_000;
const MAX_UNKNOWN_KINDS = 50;

/** Streams a transcript. Memory grows with what is kept, not with what is read. */
export async function readSession(transcript: Readable, { redactor, isCopy, signal }: Reading): Promise<Condensed> {
  const { path } = transcript;
  const session: Condensed = {
    path,
    facts: {},
    steps: [],
    promptIds: [],
    secrets: 0,
    brokenLines: 0,
    longLines: [],
    unknown: new Map(),
    leftOut: 0,
  };
  const condense = new Condenser(redactor);
  const calls = new Map<string, Action>();
  /** Whether a reply closes its exchange shows only in what follows it. */
  let reply: Extract<TranscriptEvent, { kind: "reply" }> | undefined;
  let lastReply = "";
  let inCopy = false;
  let keptChars = 0;

  function keep({ turn, time }: TranscriptEvent, ...deeds: Deed[]): void {
    for (const deed of deeds) {
      if (deed.kind === "tool" && session.steps.at(-1)?.kind === "tool") continue;
      if (deed.kind === "reply" && !deed.isClosing && deed.said.length === 0) continue;
      session.steps.push({ ...deed, turn, time });
      keptChars += sizeOf(deed);
    }
    if (keptChars > MAX_KEPT_CHARS) keptChars = thin(session);
  }
  function keepReply(isClosing: boolean): void {
    if (reply) keep(reply, condense.reply(reply.text, isClosing));
    reply = undefined;
  }
  function take(event: TranscriptEvent): void {
    switch (event.kind) {
      case "reply":
        // Codex writes each reply twice, in records of two kinds.
        if (!event.text.trim() || isSameReply(event.text, lastReply)) break;
        // Of two replies in a row, the longer is the answer. The other leads up to it, or adds a word.
        keepReply(event.text.length < (reply?.text.length ?? 0));
        [reply, lastReply] = [event, event.text];
        break;
      case "call":
        keepReply(event.byUser === true);
        calls.set(event.callId, condense.action(event.action));
        break;
      case "result": {
        const action = calls.get(event.callId);
        if (action) keep(event, ...condense.result(action, event));
        calls.delete(event.callId);
        break;
      }
      case "refusal":
        keep(event, condense.refusal(calls.get(event.callId), event.words));
        break;
      case "interruption":
        keepReply(false);
        keep(event, { kind: "stop", lines: [] });
        break;
      case "answer":
        keep(event, {
          kind: "answer",
          question: condense.line(event.question),
          answer: condense.line(event.answer, 2000),
        });
        break;
      case "link":
        keep(event, { kind: "landmark", text: `Opened ${condense.line(event.url)}` });
        break;
      case "rewind":
        keepReply(true);
        while ((session.steps.at(-1)?.turn ?? 0) >= event.toTurn) session.steps.pop();
    }
  }

  for await (const event of transcript.read()) {
    signal?.throwIfAborted();
    if (event.kind === "session") {
      const { facts } = session;
      facts.cwd ||= event.cwd?.slice(0, 1024);
      facts.branch ||= event.branch && condense.line(event.branch);
      facts.origin ||= event.origin?.slice(0, 1024);
      facts.mainFolder ||= event.mainFolder?.slice(0, 1024);
      facts.unattended ??= event.unattended;
      facts.delegated ??= event.delegated;
      if (event.title) facts.title = condense.line(event.title, 120);
    } else if (event.kind === "skipped") {
      if (event.reason === "broken") session.brokenLines += 1;
      else session.longLines.push(event.turn);
    } else if (event.kind === "unknown") {
      if (session.unknown.size < MAX_UNKNOWN_KINDS)
        session.unknown.set(event.what, (session.unknown.get(event.what) ?? 0) + 1);
    } else if (event.kind === "prompt") {
      keepReply(true);
      lastReply = "";
      const id = event.id && sha256(event.id + event.text).slice(0, 20);
      inCopy = id ? isCopy(id) : false;
      if (id && !inCopy) session.promptIds.push(id);
      if (!inCopy) keep(event, condense.prompt(event));
    } else if (!inCopy) take(event);
  }
  keepReply(true);
  return { ...session, secrets: condense.secrets };
}

function isSameReply(one: string, other: string): boolean {
  return one.trim() === other.trim();
}

function sizeOf(deed: Deed): number {
  return JSON.stringify(deed).length + 60;
}

/** Halves what is kept: the oldest work and replies go first, and the person's words only if that is not enough. */
function thin(session: Condensed): number {
  let size = session.steps.reduce((sum, step) => sum + sizeOf(step), 0);
  for (const dropsWords of [false, true]) {
    session.steps = session.steps.filter((step, place) => {
      if (size <= MAX_KEPT_CHARS * (dropsWords ? 0.9 : 0.5) || place < 100 || "lines" in step !== dropsWords)
        return true;
      size -= sizeOf(step);
      if (dropsWords) session.leftOut += 1;
      return false;
    });
  }
  return size;
}
