import { readFileSync } from "node:fs";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { type Day, parseDate } from "../notes/dates.js";
import { textOf } from "../notes/note.js";
import { decodeText } from "../notes/text.js";
import { isDialogue, linesOf } from "./remarks.js";

/** When something was said, and where. */
export interface Moment {
  day: Day;
  /** Orders the notes of one day: when the note was written, or its session ended. */
  time: string;
  row: number;
  /** Within a digest. Elsewhere 0. */
  turn: number;
  line: number;
}

const TURN_MARKER = /^<!-- turn (\d+)( of subagent \d+)?(?: on (\d{4}-\d\d-\d\d))?/;
/** This much of a lesson's quotation is enough to find it in its digest. */
const QUOTATION_START = /^> \\?(.{8,40}?)(?= \(\[|$|(?<=.{42}))/;

export function isAfter(one: Moment, other: Moment): boolean {
  if (one.row === other.row) return one.turn === 0 && other.turn === 0 ? one.line > other.line : one.turn > other.turn;
  return one.day === other.day ? one.time > other.time : one.day > other.day;
}

/** Dates lines of notes. The index drops a digest's turn markers, so its file is read, once. */
export class Chronology {
  readonly #moments = new Map<string, Moment>();
  readonly #files = new Map<string, string[]>();

  constructor(private readonly metadata: MetadataIndex) {}

  momentOf(note: NoteRecord, line: number): Moment {
    const key = `${note.row} ${line}`;
    const moment = this.#moments.get(key) ?? (isDialogue(note) ? this.#inDialogue(note, line) : this.#ofNote(note));
    this.#moments.set(key, moment);
    return moment;
  }

  /** A lesson dates from the turn that it quotes, however long afterwards it was written. */
  #ofNote(note: NoteRecord): Moment {
    const stated = lastStated(note);
    const quoted = this.#quotedTurn(note);
    if (quoted && (!stated || quoted.day >= stated.day)) return quoted;
    const { day, time } = stated ?? note;
    return { day, time, row: note.row, turn: 0, line: 0 };
  }

  #inDialogue(note: NoteRecord, line: number): Moment {
    const moment = { day: note.day, time: dateIn(note, "ended")?.time ?? note.time, row: note.row, turn: 0, line };
    for (const text of this.#fileOf(note).slice(0, line)) {
      const [, turn, subagent, day] = TURN_MARKER.exec(text) ?? [];
      if (turn && !subagent) moment.turn = Number(turn);
      if (day) moment.day = day;
    }
    return moment;
  }

  #quotedTurn(note: NoteRecord): Moment | undefined {
    if (note.promotedFrom.length === 0) return undefined;
    const sources = this.metadata.targets(note.row, "promoted_from").filter(isDialogue);
    const [latest] = sources.sort((a, b) => b.time.localeCompare(a.time));
    if (!latest) return undefined;
    const starts = linesOf(this.metadata, note).flatMap(({ text }) => QUOTATION_START.exec(text)?.[1] ?? []);
    const place = this.#fileOf(latest).findLastIndex((text) => starts.some((start) => text.includes(start)));
    return this.#inDialogue(latest, place + 1);
  }

  #fileOf({ path }: NoteRecord): string[] {
    const lines = this.#files.get(path) ?? readLines(path);
    this.#files.set(path, lines);
    return lines;
  }
}

/** When a note was last repeated or brought up to date, if it says. */
export function lastStated(note: NoteRecord): Pick<Moment, "day" | "time"> | undefined {
  return dateIn(note, "last_seen") ?? dateIn(note, "updated");
}

function dateIn({ fields }: NoteRecord, key: string): Pick<Moment, "day" | "time"> | undefined {
  const date = parseDate(textOf(fields[key]) ?? "");
  return "day" in date ? { day: date.day, time: date.time.toISOString() } : undefined;
}

function readLines(path: string): string[] {
  try {
    return decodeText(readFileSync(path)).split(/\r\n?|\n/);
  } catch {
    // The file went after it was indexed. Its lines keep their order, and take the note's own date.
    return [];
  }
}
