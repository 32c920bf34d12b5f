import { type Condition, type Filter, PINNED, RULE, scopePart } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import { isExpired } from "../indexers/liveness.js";
import { isUnedited } from "../indexers/metadata/edited.js";
import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { isLesson, isPinned, isPromoted } from "../notes/note.js";
import type { Passage } from "../notes/passages.js";
import { lineBreaks } from "../notes/passages.js";
import { shorten } from "../notes/text.js";
import type { Excerpt } from "./snippet.js";

/** Something that leads every context of its project, whether or not it resembles the query. */
export interface Rule extends Excerpt {
  note: NoteRecord;
}

const CORE_CONTEXT_LINES = 40;
const MAX_RULES = 200;
/** Past this a note is a document, and would crowd out every other rule. */
const MAX_RULE_CHARS = 1200;
const MAX_PINNED_SECTIONS = 8;
const TITLE = /^(?:#+ .*\n+)+/;
const CONDITION = /\n\s*\nWhen: .*/g;
/** A job's quotation ends in a dated link to its session. Any other is a person's, and may be an exception to the rule. */
const QUOTATIONS = /\n\s*\n> .*\[\d{4}-\d\d-\d\d\]\([^()\n]*\)[).][ \t]*$/gm;

/** The first 40 lines of core-context.md, if the filter allows it. */
export function coreContext({ metadata, settings }: Indexes, filter: Filter): Rule | undefined {
  const note = metadata.byPath(settings.paths.coreContext);
  if (!note || !metadata.passes(note.row, filter)) return undefined;
  const passages = metadata.sections(note.row, 2).flatMap((section) => section.passages);
  const lines = passages.flatMap(({ text }) => text.split("\n")).filter((line) => line.trim());
  const text = lines.slice(0, CORE_CONTEXT_LINES).join("\n");
  return text ? { note, line: passages[0]?.line ?? 1, text } : undefined;
}

/**
 * Pinned notes, newest first, then instructions and preferences by their standing: the filter's project's, and those of
 * no project. A rule that a newer one has outdated is left out, unless it is pinned.
 */
export function standingRules({ metadata, settings }: Indexes, filter: Filter): Rule[] {
  const within = [filter.where ?? [], filter.project ? [] : scopePart("project", undefined)].flat();
  const listed = (...all: Condition[]): NoteRecord[] =>
    metadata.list({ ...filter, where: { all: [...all, ...within] } }, { limit: MAX_RULES });
  const notes = [...listed(PINNED), ...listed(RULE, { not: PINNED }).sort(byStanding)].filter(
    (note) => !isExpired(note),
  );
  const keys = new Set(notes.map(({ key }) => key));
  return notes
    .filter((note) => isPinned(note) || !keys.has(note.standing.outdatedBy ?? ""))
    .filter(({ path }) => path !== settings.paths.coreContext)
    .flatMap((note) => ruleOf(metadata, note) ?? []);
}

/** Orders notes by the number of sessions in which they came up, and then the newest first. */
export function byStanding(one: NoteRecord, other: NoteRecord): number {
  const sessions = ({ fields }: NoteRecord): number => Number(fields.sessions) || 1;
  return sessions(other) - sessions(one) || other.time.localeCompare(one.time) || one.path.localeCompare(other.path);
}

/** A pinned note whole, and any other less its title. A promoted note gives only what it states. */
export function ruleOf(metadata: MetadataIndex, note: NoteRecord): Rule | undefined {
  const isWhole = isPinned(note);
  const passages = metadata.sections(note.row, isWhole ? MAX_PINNED_SECTIONS : 1).flatMap(({ passages }) => passages);
  const all = joined(passages);
  const said = isPromoted(note) ? withoutEvidence(all) : all;
  const title = isWhole && !isPromoted(note) ? "" : (TITLE.exec(said)?.[0] ?? "");
  const text = said.slice(title.length).trim();
  if (!text) return undefined;
  const line = (passages[0]?.line ?? 1) + lineBreaks(title);
  return { note, line, text: isWhole ? text : shorten(text, MAX_RULE_CHARS) };
}

/** A promoted note's text, less the line on when it applies and what it quotes of a session. */
export function withoutEvidence(text: string): string {
  return text.replace(CONDITION, "").replace(QUOTATIONS, "");
}

/** What a promoted note's text quotes of its sessions. */
export function quotationsIn(text: string): string[] {
  return [...text.matchAll(/^> (.+) \(\[/gm)].map(([, words = ""]) => words);
}

/** A lesson's title makes its point in a few words. Once a person has edited the lesson, the title may no longer hold. */
export function headlineOf(metadata: MetadataIndex, note: NoteRecord): string | undefined {
  return isLesson(note) && isUnedited(metadata, note) ? note.title : undefined;
}

/** Passages as the note has them, with the line breaks between them. */
function joined(passages: readonly Passage[]): string {
  const texts = passages.map(({ line, text }, place) => {
    const before = passages[place - 1];
    return before ? ("\n".repeat(Math.max(0, line - before.line - lineBreaks(before.text))) || " ") + text : text;
  });
  return texts.join("");
}
