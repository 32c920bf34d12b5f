import type { Change } from "../../archive/editor.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Fields } from "../../notes/frontmatter.js";
import { isPromoted, listOf, textOf } from "../../notes/note.js";
import type { Settings } from "../../notes/settings/load.js";
import { changeFrontmatter } from "../../store/edit.js";
import { heldOn } from "../facts/compare.js";
import { changeFor, type Draft, MAX_SOURCES } from "./note.js";

/** In the journal, it tells these promotions from format 1's, which went by looser patterns. */
export const PROMOTION_VERSION = 2;

const TRIGGER_KEYS = ["files", "commands", "errors"];
const MAX_TRIGGERS = 8;

const linesOf = ({ evidence }: Draft): string[] => [...new Set(evidence.map(({ mark }) => mark))];

/** A new note, with the journal entry from which `why` explains it. */
export async function promotion(settings: Settings, draft: Draft, now: Date): Promise<Change> {
  const { score, reasons, sessions } = draft;
  return {
    ...(await changeFor(draft, settings, now)),
    entry: { event: "promote", version: PROMOTION_VERSION, score, reasons, sessions, lines: linesOf(draft) },
  };
}

/** The draft's sessions that a promoted note has not yet counted. Any other note counts none. */
export function uncountedSessions(metadata: MetadataIndex, note: NoteRecord, draft: Draft): string[] {
  if (!isPromoted(note)) return [];
  const counted = new Set(metadata.events({ note: note.key }).flatMap((entry) => listOf(entry.sessions)));
  if (counted.size > 0) return draft.sessions.filter((session) => !counted.has(session));
  // Without its journal, as on another machine, a note's own list of sources says how many it has counted.
  const unlisted = new Set(draft.evidence.flatMap((one) => (note.promotedFrom.includes(one.note) ? [] : one.note)));
  return unlisted.size > 0 ? draft.sessions.slice(-unlisted.size) : [];
}

/** Counts further sessions in the note's frontmatter. Its text may have been edited by hand, and stays as it is. */
export async function strengthening(
  metadata: MetadataIndex,
  note: NoteRecord,
  draft: Draft,
): Promise<Change | undefined> {
  const sessions = uncountedSessions(metadata, note, draft);
  if (sessions.length === 0) return undefined;
  const sources = [...new Set([...note.promotedFrom, ...draft.evidence.map((one) => one.note)])];
  const fields: Fields = {
    promoted_from: sources.slice(0, Math.max(MAX_SOURCES, note.promotedFrom.length)),
    sessions: (Number(textOf(note.fields.sessions)) || 1) + sessions.length,
    last_seen: [heldOn(note), String(draft.fields.last_seen ?? draft.fields.created)].sort().at(-1),
  };
  for (const key of TRIGGER_KEYS.filter((one) => draft.fields[one])) {
    fields[key] = [...new Set([...listOf(note.fields[key]), ...listOf(draft.fields[key])])].slice(0, MAX_TRIGGERS);
  }
  const change = await changeFrontmatter(note, fields, "said again");
  return { ...change, entry: { event: "strengthen", sessions, lines: linesOf(draft) } };
}
