import type { NoteRecord } from "../../indexers/metadata/record.js";
import { linksOf, textOf } from "../../notes/note.js";
import type { Scope } from "../../notes/scope.js";
import { oneLine } from "../../notes/text.js";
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
const MAX_LINKS = 5;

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

function weightOf({ heading, sources }: Fact): number {
  if (heading === HEADINGS.outdated) return 0;
  return sources.reduce((sum, { fields }) => sum + (Number(textOf(fields.sessions)) || 1), 0);
}

export function pageTitle({ project }: Scope, topic: string): string {
  if (topic === GENERAL) return project ? `${oneLine(project)}: what to remember` : "What to remember";
  return oneLine(project ? `${project}: ${topic}` : `Notes on ${topic}`);
}

/** One list item, ending in links to its sources. `path` is where the page will lie. */
export function lineOf({ text, sources }: Fact, path: string): string {
  const links = sources.slice(0, MAX_LINKS).map((note) => linkTo(note.day, path, note.path));
  // A link that the note made is relative to the note, and on a page would pass for a source.
  const words = text.replace(/!?\[([^\]]*)\]\((?!https?:)[^)]*\)|\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, "$1$2");
  return `- ${asProse(words)} ${links.join(" ")}`;
}

export function renderBody(title: string, facts: readonly Fact[], path: string, byHand: readonly string[]): string {
  const sections = Object.values(HEADINGS).map((heading) => ({
    heading,
    lines: facts.filter((fact) => fact.heading === heading).map((fact) => lineOf(fact, path)),
  }));
  const filled = [...sections, { heading: BY_HAND, lines: byHand }].filter(({ lines }) => lines.length > 0);
  return [`# ${title}`, ...filled.map(({ heading, lines }) => `## ${heading}\n\n${lines.join("\n")}`)].join("\n\n");
}

export function hasSource(line: string): boolean {
  return line.trimEnd().endsWith(")") && linksOf(line).length > 0;
}

/** Lines with no source, which only a person can have put on a page. The next page carries them on. */
export function linesByHand(body: string): string[] {
  const lines = body.split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && !/^#+ /.test(line) && !hasSource(line));
}
