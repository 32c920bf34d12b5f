import { type Filter, RULE, scopePart } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { lineBreaks } from "../notes/passages.js";
import type { Excerpt } from "./snippet.js";

/** Something that leads every context of its project, whether or not it resembles the query. */
export interface Rule extends Excerpt {
  note: NoteRecord;
}

const CORE_CONTEXT_LINES = 40;
const MAX_RULES = 200;

/** The first 40 lines of core-context.md, if the filter allows it. */
export function coreContext({ metadata, settings }: Indexes, filter: Filter): Rule | undefined {
  const note = metadata.byPath(settings.paths.coreContext);
  if (!note || !metadata.passes(note.row, filter)) return undefined;
  const passages = metadata.sections(note.row, 2).flatMap((section) => section.passages);
  const lines = passages.flatMap(({ text }) => text.split("\n")).filter((line) => line.trim());
  const text = lines.slice(0, CORE_CONTEXT_LINES).join("\n");
  return text ? { note, line: passages[0]?.line ?? 1, text } : undefined;
}

/** Instructions, preferences and pinned notes, newest first: the filter's project's, and those of no project. */
export function standingRules({ metadata, settings }: Indexes, filter: Filter): Rule[] {
  const where = {
    all: [RULE, ...(filter.where ? [filter.where] : []), ...(filter.project ? [] : [scopePart("project", undefined)])],
  };
  const now = new Date().toISOString();
  const notes = metadata.list({ ...filter, where }, { limit: MAX_RULES });
  const keys = new Set(notes.map(({ key }) => key));
  const isCurrent = ({ standing, expiresAt, path }: NoteRecord): boolean =>
    !keys.has(standing.outdatedBy ?? "") && !(expiresAt && expiresAt <= now) && path !== settings.paths.coreContext;
  return notes.filter(isCurrent).flatMap((note) => {
    const [first] = metadata.sections(note.row, 1)[0]?.passages ?? [];
    const [, headings = "", statement] = /^((?:#.*\n+)*)([\s\S]+?)(?:\n\s*\n|$)/.exec(first?.text ?? "") ?? [];
    return first && statement ? { note, line: first.line + lineBreaks(headings), text: statement } : [];
  });
}
