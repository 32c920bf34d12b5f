import { basename, dirname, resolve } from "node:path";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { linksOf, textOf } from "../../notes/note.js";
import type { Scope } from "../../notes/scope.js";
import { fingerprint, oneLine } from "../../notes/text.js";
import { asProse, linkTo } from "../../store/edit.js";
import type { Entry } from "../catalog/catalog.js";
import { heldOn } from "../facts/compare.js";
import { gistOf, Repeats } from "../language/gist.js";
import { GENERAL } from "./topics.js";

/** One thing that a page says, and the notes that say it, newest first. */
export interface Fact {
  text: string;
  heading: string;
  sources: NoteRecord[];
}

/** One sentence of a summary, and the notes that it rests on. */
export interface Sentence {
  text: string;
  sources: NoteRecord[];
}

/** Paragraphs, each on one subject. */
export type Summary = Sentence[][];

const HEADINGS: Record<string, string> = {
  instruction: "Rules",
  preference: "Preferences",
  decision: "Decisions",
  procedure: "Procedures",
  fix: "Fixes",
  insight: "Insights",
  fact: "Facts",
  outdated: "Possibly outdated",
};
const BY_HAND = "Added by hand";
const SUMMARY = "## Summary";
const MAX_LINKS = 5;
const SOURCE_LINKS = /(?: \[\d{4}-\d\d-\d\d\]\([^()\s]*\))+$/;

/** What the notes say, with repeats merged. Current values come first, and among them the most repeated, then the newest. */
export function factsOf(
  entries: readonly Entry<"working">[],
  isOutdated: (note: NoteRecord, text: string) => boolean,
): Fact[] {
  const dated = entries.map((entry) => ({ ...entry, order: `${heldOn(entry.note)} ${entry.note.key}` }));
  const repeats = new Repeats<Fact>();
  const facts: Fact[] = [];
  for (const { note, data } of dated.sort((a, b) => (a.order < b.order ? 1 : -1))) {
    for (const { text } of data.points) {
      const gist = gistOf(text);
      const same = repeats.find(gist);
      if (same && !same.sources.includes(note)) same.sources.push(note);
      if (same) continue;
      const kind = isOutdated(note, text)
        ? "outdated"
        : (note.kind ?? (note.category === "decision-record" ? "decision" : "fact"));
      const fact = { text, heading: (Object.hasOwn(HEADINGS, kind) && HEADINGS[kind]) || "Facts", sources: [note] };
      facts.push(fact);
      repeats.add(gist, fact);
    }
  }
  return facts.sort((a, b) => weightOf(b) - weightOf(a));
}

export function isCurrentFact({ heading }: Fact): boolean {
  return heading !== HEADINGS.outdated;
}

function weightOf(fact: Fact): number {
  if (!isCurrentFact(fact)) return 0;
  return fact.sources.reduce((sum, { fields }) => sum + (Number(textOf(fields.sessions)) || 1), 0);
}

export function pageTitle({ project }: Scope, topic: string): string {
  if (topic === GENERAL) return project ? `${oneLine(project)}: what to remember` : "What to remember";
  return oneLine(project ? `${project}: ${topic}` : `Notes on ${topic}`);
}

export function withoutSourceLinks(text: string): string {
  return text.replace(new RegExp(SOURCE_LINKS, "gm"), "");
}

/** One list item, ending in links to its sources. `path` is where the page will lie. */
export function lineOf({ text, sources }: Fact, path: string): string {
  return `- ${linked({ text, sources: sources.slice(0, MAX_LINKS) }, path)}`;
}

export function linked({ text, sources }: Sentence, path: string): string {
  const links = sources.map((note) => linkTo(note.day, path, note.path));
  // A link that the note made is relative to the note, and on a page would pass for a source.
  const words = text.replace(/!?\[([^\]]*)\]\((?!https?:)[^)]*\)|\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, "$1$2");
  return `${asProse(words)} ${links.join(" ")}`;
}

/** A summary has one sentence to a line, so that each can leave recall with a lesson that it rests on. */
export function renderBody(
  title: string,
  facts: readonly Fact[],
  path: string,
  byHand: readonly string[],
  summary: Summary = [],
): string {
  const paragraphs = summary.map((sentences) => sentences.map((sentence) => linked(sentence, path)).join("\n"));
  const opening = paragraphs.length > 0 ? [SUMMARY, ...paragraphs] : [];
  const sections = Object.values(HEADINGS).map((heading) => ({
    heading,
    lines: facts.filter((fact) => fact.heading === heading).map((fact) => lineOf(fact, path)),
  }));
  const filled = [...sections, { heading: BY_HAND, lines: byHand }].filter(({ lines }) => lines.length > 0);
  return [`# ${title}`, ...opening, ...filled.map(({ heading, lines }) => `## ${heading}\n\n${lines.join("\n")}`)].join(
    "\n\n",
  );
}

/** The summary on the page at `path`, less any sentence that rests on a note which is not among `notes`. */
export function summaryOn(body: string, path: string, notes: readonly NoteRecord[]): Summary {
  // Expiry moves a note, and keeps its name.
  const noteAt = (link: string): NoteRecord | undefined =>
    notes.find((note) => note.path === resolve(dirname(path), link)) ??
    notes.find((note) => basename(note.path) === basename(link));
  const sentenceOn = (line: string): Sentence[] => {
    const sources = linksOf(line).map(noteAt);
    const isWhole = hasSource(line) && sources.every((note) => note !== undefined);
    return isWhole ? [{ text: line.trimEnd().replace(SOURCE_LINKS, ""), sources }] : [];
  };
  const section = body.split(/^(?=## )/m).find((part) => part.startsWith(SUMMARY)) ?? "";
  const paragraphs = section.split(/\n\s*\n/).map((paragraph) => paragraph.split("\n").flatMap(sentenceOn));
  return paragraphs.filter((sentences) => sentences.length > 0);
}

export function hasSource(line: string): boolean {
  return line.trimEnd().endsWith(")") && linksOf(line).length > 0;
}

/** The section in which a page carries on what a person wrote on the pages before it. */
export function linesAddedByHand(body: string): string {
  return body.split(/^(?=## )/m).find((part) => part.startsWith(`## ${BY_HAND}`)) ?? "";
}

/** Names what a line says, whichever notes it links to. */
export function wordsMark(line: string): string {
  return fingerprint(line.trimEnd().replace(SOURCE_LINKS, ""));
}
