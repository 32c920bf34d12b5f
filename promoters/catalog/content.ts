import { MONTHS } from "../../notes/dates.js";
import { isLesson, isPromoted, type Note, textOf } from "../../notes/note.js";
import { shorten } from "../../notes/text.js";
import { type Assertion, assertionsOf } from "../facts/assertions.js";
import { lacking, stemsOf } from "../language/words.js";
import { proseOf, withoutEmphasis } from "./prose.js";

/** One thing that a working note says, on one line. */
export interface Point {
  text: string;
  /** The fingerprint of the note's line that it starts on. */
  mark: string;
}

/** What a working note says. */
export interface Content {
  /** A few plain statements, as against a document. */
  isBrief: boolean;
  /** Each paragraph and list item of a brief note; for a document, its title and its upshot or opening. */
  points: Point[];
  topic: string[];
  assertions: Assertion[];
}

const BRIEF = { chars: 1000, points: 8 };
const MAX_POINT_CHARS = 400;
const MAX_ASSERTIONS = 40;
const MAX_READ_CHARS = 20_000;
/** Headings under which a document says what it comes to. */
const UPSHOT = /^(?:decision|summary|conclusion|outcome|result|resolution|fix|solution|tl;? ?dr)s?\b/i;
/** Titles use these of any subject. */
const TITLE_WORDS = stemsOf(
  `note notes update updated change meeting log journal daily weekly new old ${MONTHS.join(" ")}`,
);

export function contentOf(note: Note): Content {
  const blocks = proseOf(note.body.slice(0, MAX_READ_CHARS));
  // A promoted note is its first paragraph: the rest is evidence.
  const paragraphs = isPromoted(note) ? blocks.slice(0, 1) : blocks;
  const isBrief =
    isPromoted(note) ||
    (note.body.length <= BRIEF.chars && blocks.length <= BRIEF.points && !/^\s*(?:```|~~~)/m.test(note.body));
  const hasTitle = !isPromoted(note) && (textOf(note.fields.title) !== undefined || /^\s*# /.test(note.body));
  const titleTerms = hasTitle ? lacking(stemsOf(note.title), TITLE_WORDS).filter((term) => !/^\d{4}-/.test(term)) : [];

  const upshot = paragraphs.filter(({ heading }) => UPSHOT.test(heading));
  const points = (isBrief ? paragraphs : [...upshot, ...paragraphs].slice(0, 1)).map(({ text, marks: [mark = ""] }) => {
    const needsTitle = hasTitle && (!isBrief || lacking(titleTerms, stemsOf(text)).length > titleTerms.length / 2);
    return {
      mark,
      text: isLesson(note) ? text : shorten(needsTitle ? `${note.title}: ${text}` : text, MAX_POINT_CHARS),
    };
  });
  // An undated document is reference material, such as a how-to, and its numbers are examples.
  // A model's lessons are compared when they are filed.
  const isComparable = (isBrief || note.created !== undefined) && note.kind !== "fix" && !isLesson(note);
  const assertions = isComparable
    ? paragraphs.flatMap((paragraph) => assertionsOf(withoutEmphasis(paragraph.text), isBrief))
    : [];
  return { isBrief, points, topic: titleTerms, assertions: withoutLists(assertions).slice(0, MAX_ASSERTIONS) };
}

/** A subject that one note gives several values is a list, a log or a speaker's name, and no value replaces another. */
function withoutLists(assertions: readonly Assertion[]): Assertion[] {
  const about = ({ claim }: Assertion): string => JSON.stringify([claim?.subject, claim?.verb, claim?.detail]);
  const counts = new Map<string, number>();
  for (const assertion of assertions) counts.set(about(assertion), (counts.get(about(assertion)) ?? 0) + 1);
  return assertions.filter((assertion) => !assertion.claim || counts.get(about(assertion)) === 1);
}
