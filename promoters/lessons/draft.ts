import { dayOf } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import { fingerprint } from "../../notes/text.js";
import type { Kind } from "../promote/forms.js";
import type { Draft } from "../promote/note.js";
import { reachOf } from "../promote/reach.js";
import type { Lesson } from "./check.js";
import type { Excerpt } from "./dialogue.js";

const NOTE_KINDS: Record<Lesson["kind"], Kind> = {
  rule: "instruction",
  decision: "decision",
  cause: "fix",
  trap: "fact",
  howto: "procedure",
  preference: "preference",
  fact: "fact",
};

/** A lesson has no points of its own. This puts one that waits for review among the strongest near misses. */
const SCORE = 6;

/** A lesson is named for its turn and not for its words, so that its tombstone holds however it is worded next time. */
export function lessonId(session: string, turn: number, nth = 0): string {
  return `m-${fingerprint(JSON.stringify(["lesson", session, turn, nth])).slice(0, 12)}`;
}

/** `nth` counts the lessons that were drawn from the same turn before it. */
export function draftOf(lesson: Lesson, { note, session, folder }: Excerpt, nth: number): Draft {
  const { line, title, when, quote, doubt } = lesson;
  // What only looks like a rule must not lead every session, even once it is accepted.
  const isRule = lesson.kind === "rule" || lesson.kind === "preference";
  const kind = isRule && line.speaker !== "user" ? "fact" : NOTE_KINDS[lesson.kind];
  const said = { scope: { ...note.scope, session: undefined }, statement: lesson.statement };
  const reach = kind === "instruction" ? reachOf(line.text, said, folder) : { ...said, folder: undefined };
  const listed = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);
  // The turn's own instant is not kept. The session's end is no earlier, so a file saved after it has changed since.
  const ended = textOf(note.fields.ended) ?? note.createdAt;
  return {
    id: lessonId(session, line.turn, nth),
    kind,
    scope: reach.scope,
    title,
    statement: reach.statement,
    when,
    evidence: [{ note: note.key, path: note.path, quote, day: line.day, mark: line.fingerprint }],
    score: SCORE,
    reasons: [`a model read the session and found a ${lesson.kind}`, ...(doubt ? [doubt] : [])],
    sessions: [fingerprint(session).slice(0, 8)],
    fields: {
      created: ended && dayOf(new Date(ended)) === line.day ? ended : line.day,
      turn: line.turn,
      folder: reach.folder,
      files: listed(lesson.files),
      commands: listed(lesson.commands),
      errors: listed(lesson.errors),
      ...lesson.fields,
    },
  };
}
