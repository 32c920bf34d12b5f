import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isPromoted } from "../../notes/note.js";
import { passageOf } from "../candidate.js";
import { paragraphsOf } from "../paragraphs.js";
import type { Ranked } from "../rank.js";
import { ruleOf } from "../rules.js";
import type { Excerpt } from "../snippet.js";

/**
 * What a line is. A `lesson` is a promoted note's statement, and a `note` a paragraph of any other note. The rest are
 * lines of a digest: `output` is a pasted log, `failure` a command that failed, and `record` what code put together.
 */
export type LineKind = "lesson" | "note" | "agent" | "user" | "pasted" | "output" | "failure" | "record";

/** The least that can be quoted by itself. */
export interface Line {
  ranked: Ranked;
  excerpt: Excerpt;
  kind: LineKind;
  /** How well the request that it answers matches the query, from 0 to 1. */
  request: number;
}

/** A pasted error matches the old report of it, and the cure is in the reply. So a reply gains this much of its request. */
const REQUEST_SHARE = 0.2;
/** Reading a passage's lines costs far more than ranking it, so only this many are read. */
const PASSAGES = { fromDigests: 64, fromOthers: 24 };
const DIGESTS_READ = 20;

export function isDigest(note: NoteRecord): boolean {
  return note.folderTier === "session" && "session_id" in note.fields;
}

/** The lines of the best passages, and of the replies to the best requests. */
export function candidateLines(metadata: MetadataIndex, passages: readonly Ranked[]): Line[] {
  const inDigests = passages.filter(({ candidate }) => isDigest(candidate.note));
  const others = passages.filter(({ candidate }) => !isDigest(candidate.note));
  const requests = requestStrengths(inDigests);
  const promise = (one: Ranked): number => one.score + REQUEST_SHARE * (requests.get(one) ?? 0);
  const spoken = [...requests.keys()].sort((a, b) => promise(b) - promise(a)).slice(0, PASSAGES.fromDigests);
  const isFirstOfLesson = (one: Ranked, place: number): boolean =>
    !isPromoted(one.candidate.note) ||
    others.findIndex(({ candidate }) => candidate.note === one.candidate.note) === place;
  return [
    ...others
      .slice(0, PASSAGES.fromOthers * 2)
      .filter(isFirstOfLesson)
      .slice(0, PASSAGES.fromOthers)
      .flatMap((one) => linesOfNote(metadata, one)),
    ...spoken.flatMap((ranked) => linesOfDigest(ranked, requests.get(ranked) ?? 0)),
  ];
}

/** For each passage of the best digests, the strength of the latest request at or before it. */
function requestStrengths(passages: readonly Ranked[]): Map<Ranked, number> {
  const sections = new Map<Ranked["candidate"], Ranked[]>();
  for (const one of passages) {
    const section = sections.get(one.candidate);
    if (section) section.push(one);
    else if (sections.size < DIGESTS_READ) sections.set(one.candidate, [one]);
  }
  const strengths = new Map<Ranked, number>();
  for (const section of sections.values()) {
    let [strength, isAnswered] = [0, true];
    for (const one of section.toSorted((a, b) => a.place - b.place)) {
      const { text } = passageOf(one);
      const own = (one.signals.passage + one.signals.meaning) / 2;
      // A request may run over several passages, and its best counts.
      if (/^- (?:User|Pasted)/m.test(text)) strength = isAnswered ? own : Math.max(strength, own);
      isAnswered = !/(?:^|\n)- (?:User|Pasted).*$/.test(text);
      strengths.set(one, strength);
    }
  }
  return strengths;
}

function linesOfNote(metadata: MetadataIndex, ranked: Ranked): Line[] {
  const { candidate } = ranked;
  if (!isPromoted(candidate.note))
    return paragraphsOf(passageOf(ranked)).map((excerpt) => ({ ranked, excerpt, kind: "note", request: 0 }));
  const rule = ruleOf(metadata, candidate.note);
  return rule ? [{ ranked, excerpt: { line: rule.line, text: rule.text }, kind: "lesson", request: 0 }] : [];
}

function linesOfDigest(ranked: Ranked, request: number): Line[] {
  const { line, text } = passageOf(ranked);
  return text.split("\n").flatMap((row, nth) => {
    // The second piece of a line that was cut between passages has no label, and does not stand alone.
    return row.startsWith("- ") ? { ranked, excerpt: { line: line + nth, text: row }, kind: kindOf(row), request } : [];
  });
}

function kindOf(row: string): LineKind {
  if (row.startsWith("- Agent")) return "agent";
  if (row.startsWith("- User")) return "user";
  if (row.startsWith("- Pasted: ")) return /^- Pasted: `.*`$/.test(row) ? "output" : "pasted";
  return row.startsWith("- `") ? "failure" : "record";
}
