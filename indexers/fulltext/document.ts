import { basename } from "node:path";
import { listOf, UNNAMED } from "../../notes/note.js";
import type { Passage } from "../../notes/passages.js";
import type { FileRecord } from "../metadata/record.js";
import { termsOf } from "./terms.js";

/** One section of a note, as terms with a space on each side. */
export interface TermDocument {
  /** The title, aliases, tags and file name. */
  name: string;
  /** The rest of what a person wrote in the frontmatter. */
  about: string;
  /** One line for each passage. */
  body: string;
}

/** How much more a term counts in a note's name than in its text. */
export const NAME_WEIGHT = 3;

/** Bookkeeping, whose values would match queries that they have nothing to do with. */
const UNSEARCHED_KEYS = new Set(
  `title aliases alias tags tag tier category kind created date updated expires expires_unused_days promoted_from promoted
  supersedes scope pinned importance confidence score signals transcript source cwd format turn`.split(/\s+/),
);

/** The terms of its words are also added to `vocabulary`, if one is given. */
export function documentOf(record: FileRecord, passages: readonly Passage[], vocabulary?: Set<string>): TermDocument {
  const spaced = (texts: readonly string[]): string => {
    const { words, extras } = termsOf(texts.join("\n"), vocabulary);
    return ` ${words.concat(extras).join(" ")} `;
  };
  const fileName = basename(record.path).replace(/\.[a-z]+$/i, "");
  // A short memory's words are kept out of its file's name, and count as its name all the same.
  const isUnnamed = fileName === `${UNNAMED}-${record.id?.slice(-6)}`;
  const names = isUnnamed ? [record.title] : [record.isTitled ? record.title : "", fileName];
  const about = Object.entries(record.fields).flatMap(([key, value]) =>
    UNSEARCHED_KEYS.has(key) ? [] : listOf(value),
  );
  // A passage that opens with its own heading does not need it twice.
  const inherited = ({ headings, text }: Passage): string[] =>
    headings.filter((heading) => heading !== record.title && !text.includes(heading));
  return {
    name: spaced([...new Set([...names, ...record.aliases, ...record.tags])]),
    about: spaced(about),
    body: passages.map((passage) => spaced([passage.text, ...inherited(passage)])).join("\n"),
  };
}
