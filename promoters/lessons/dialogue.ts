import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Day } from "../../notes/dates.js";
import { fingerprint } from "../../notes/text.js";
import { isHandOver, type ParsedDigest, type Statement } from "../digest/format.js";
import { codeSpan } from "../digest/wording.js";

/** One line of a session, as the model is shown it. */
export interface Line extends Pick<Statement, "speaker" | "text" | "turn" | "mark" | "about"> {
  day: Day;
  /** Of its line in the session note. */
  fingerprint: string;
}

/** The turns of one session that one question is about. */
export interface Excerpt {
  note: NoteRecord;
  /** The agent's id for the session. */
  session: string;
  /** What the session was about, for an excerpt that does not start at its beginning. */
  title?: string;
  /** The folder within the repository that the agent was started in. */
  folder?: string;
  lines: Line[];
}

const LABELS: Record<Line["speaker"], string> = { user: "User", agent: "Agent", pasted: "Pasted", tool: "Tool" };

/** What may go to a model: the session's own turns in order, less the lines that were forgotten. */
export function linesOf(digest: ParsedDigest, text: string, muted: readonly string[]): Line[] {
  const rows = text.split("\n");
  return digest.statements
    .filter((statement) => !isHandOver(statement) && !statement.subagent)
    .map(({ speaker, text, turn, mark, about, day, line }) => ({
      // Where no person was there, a script or another agent wrote the prompts.
      speaker: digest.unattended && speaker === "user" ? ("pasted" as const) : speaker,
      text,
      turn,
      mark,
      about,
      day,
      fingerprint: fingerprint(rows[line - 1] ?? ""),
    }))
    .filter((line) => !muted.includes(line.fingerprint))
    .sort((a, b) => a.turn - b.turn);
}

/**
 * As many of the first turns as fit in `maxBytes`. The cut falls before a prompt where it can, so that a request stays
 * with its answer. A turn that is too long by itself loses its end.
 */
export function firstThatFit(lines: readonly Line[], maxBytes: number): Line[] {
  let bytes = 0;
  const over = lines.findIndex((line) => {
    bytes += Buffer.byteLength(rendered(line)) + "\n[99999] ".length;
    return bytes > maxBytes;
  });
  if (over < 0) return [...lines];
  const startsTurn = (place: number): boolean => place > 0 && lines[place]?.turn !== lines[place - 1]?.turn;
  const cuts = lines.slice(0, over + 1).flatMap((_, place) => (startsTurn(place) ? place : []));
  const atPrompt = cuts.findLast((place) => place > over / 2 && lines[place]?.speaker === "user");
  return lines.slice(0, atPrompt ?? cuts.at(-1) ?? Math.max(1, over));
}

/** The input of the question. It has no date and no path of this machine's, unless the session itself does. */
export function inputOf({ title, lines }: Excerpt): string {
  const rows = lines.map(
    (line, place) => (line.turn === lines[place - 1]?.turn ? "" : `[${line.turn}] `) + rendered(line),
  );
  return [...(title ? [`A later part of the session "${title}".`] : []), ...rows].join("\n");
}

function rendered({ speaker, text, mark, about }: Line): string {
  const details: Record<NonNullable<Line["mark"]>, string> = {
    correction: `stopping the agent${about ? ` at ${codeSpan(about)}` : ""}`,
    decision: about ? `asked ${codeSpan(about)}` : "",
    unverified: `${codeSpan(about ?? "")} came from a tool's output`,
  };
  return `${LABELS[speaker]}${mark && details[mark] ? ` (${details[mark]})` : ""}: ${text}`;
}
