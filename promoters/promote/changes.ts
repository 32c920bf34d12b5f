import type { Change } from "../../archive/editor.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { textOf } from "../../notes/note.js";
import type { Settings } from "../../notes/settings/load.js";
import { changeFrontmatter } from "../../store/edit.js";
import { heldOn } from "../facts/compare.js";
import { type Candidate, timeOf } from "./candidates.js";
import { changeFor, type Draft, MAX_SOURCES } from "./note.js";

/** A new note, with the journal entry from which `why` explains it. */
export async function promotion(settings: Settings, draft: Draft, now: Date, sessions: string[] = []): Promise<Change> {
  const { score, reasons, evidence } = draft;
  const lines = [...new Set(evidence.map(({ mark }) => mark))];
  return { ...(await changeFor(draft, settings, now)), entry: { event: "promote", score, reasons, sessions, lines } };
}

/** Counts further sessions in the note's frontmatter. Its text may have been edited by hand, and stays as it is. */
export async function strengthening(
  note: NoteRecord,
  { occurrences, best }: Candidate,
  sessions: string[],
): Promise<Change> {
  const sources = [...new Set([...note.promotedFrom, ...occurrences.map(({ source }) => source.key)])];
  const fields = {
    promoted_from: sources.slice(0, Math.max(MAX_SOURCES, note.promotedFrom.length)),
    sessions: (Number(textOf(note.fields.sessions)) || 1) + sessions.length,
    last_seen: [heldOn(note), timeOf(occurrences.at(-1) ?? best)].sort().at(-1),
  };
  const lines = [...new Set(occurrences.map(({ mark }) => mark))];
  return { ...(await changeFrontmatter(note, fields, "said again")), entry: { event: "strengthen", sessions, lines } };
}
