import { facet } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import { withStatus } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import type { JournalEntry } from "../../notes/events.js";
import { textOf } from "../../notes/note.js";
import type { Settings } from "../../notes/settings/load.js";
import { fingerprint } from "../../notes/text.js";
import { isKeptFromModel } from "./consent.js";

/** A session with turns that no model has read. */
export interface Unread {
  note: NoteRecord;
  ended: string;
  /** The last turn that was read, or 0. */
  through: number;
}

export interface Backlog {
  /** The session that ended last comes first. */
  waiting: Unread[];
  read: number;
  /** Sessions about which this writer gave no usable reply, try after try. Another writer is asked again. */
  givenUp: number;
  /** What reading has cost on the day of `now`. */
  tokensToday: number;
}

const MAX_TRIES = 2;

/** Names the writer in the journal without giving away an address or a command. */
export function writerMark({ writer }: Settings): string {
  return fingerprint(JSON.stringify(writer)).slice(0, 8);
}

/** Where reading stands. It is worked out from the journal, so that no rebuild makes a session be paid for again. */
export function backlogOf({ metadata, settings }: Indexes, now: Date): Backlog {
  const backlog: Backlog = { waiting: [], read: 0, givenUp: 0, tokensToday: 0 };
  const readings = new Map<string | undefined, JournalEntry<"read">[]>();
  for (const entry of metadata.events({ event: "read" })) {
    if (!readings.get(entry.note)?.push(entry)) readings.set(entry.note, [entry]);
    if (dayOf(new Date(entry.time)) === dayOf(now)) backlog.tokensToday += entry.tokens;
  }
  const writer = writerMark(settings);
  const digests = { all: [facet("folder", "session"), facet("field", "session_id"), withStatus("active", now)] };
  for (const note of metadata.list({ where: digests })) {
    if (isKeptFromModel(settings, note.scope.project, note.source)) continue;
    const ended = textOf(note.fields.ended) ?? note.time;
    const entries = readings.get(note.key) ?? [];
    const lastRead = entries.findLastIndex(({ through }) => through !== undefined);
    const tries = entries.slice(lastRead + 1).filter((entry) => entry.writer === writer).length;
    if ((entries[lastRead]?.ended ?? "") >= ended) backlog.read += 1;
    else if (tries >= MAX_TRIES) backlog.givenUp += 1;
    else backlog.waiting.push({ note, ended, through: entries[lastRead]?.through ?? 0 });
  }
  backlog.waiting.sort((a, b) => b.ended.localeCompare(a.ended) || a.note.key.localeCompare(b.note.key));
  return backlog;
}
