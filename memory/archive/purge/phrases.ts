import { basename } from "node:path";
import { readFrontmatter } from "../../../notes/frontmatter.js";
import { textOf } from "../../../notes/note.js";
import { sentencePieces } from "../../../notes/sentences.js";

/** A sentence this short is in many notes by chance, unless it is all that a note says. */
const LEAST_WORDS = 5;
/** A longer sentence is looked for in runs of this many words, so that a shortened quotation is found too. */
const RUN_WORDS = 8;
/** Such as a password, which may be quoted with none of the words around it. */
const RARE_WORD = /^(?=.*\p{L}.*\p{L})(?=.*\d).{10,}$/u;
/** Headings, comments and the addresses of links are much the same in all notes of a kind. */
const FRAME = /^#{2,} .*|<!--.*?-->|\]\([^()\s]*\)/gm;
/** Ids and dates are in a note's name and in its frontmatter, and say nothing of its text. */
const PART_OF_ID = /^(?:[a-z]|[a-f]*\d[\da-f]*)$/;

/** In lower case, whatever lies between them: spaces, markup, a file name's hyphens, or a line end escaped for JSON. */
function wordsOf(text: string): string[] {
  return (
    text
      .replace(/\\[nrt]/g, " ")
      .toLowerCase()
      .match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+/gu) ?? []
  );
}

function phrasesOf(note: string): string[][] {
  const { fields, bodyStart } = readFrontmatter(note);
  const body = note.slice(bodyStart).replace(FRAME, "");
  const sentences = [textOf(fields.title) ?? "", ...sentencePieces(body)].map(wordsOf);
  const long = sentences.filter((words) => words.length >= LEAST_WORDS);
  const runs = long.flatMap((words) =>
    Array.from({ length: Math.max(1, words.length - RUN_WORDS + 1) }, (_, start) =>
      words.slice(start, start + RUN_WORDS),
    ),
  );
  const rare = sentences.flat().filter((word) => RARE_WORD.test(word));
  return [...(long.length > 0 ? runs : [wordsOf(body)]), ...rare.map((word) => [word])];
}

/** The file names that share a word with the notes. A name is too short to be searched for as a phrase. */
export function tellingNames(paths: readonly string[], notes: readonly string[]): string[] {
  const said = new Set(notes.flatMap(wordsOf).filter((word) => !PART_OF_ID.test(word)));
  const names = new Set(paths.map((path) => basename(path)));
  return [...names].filter((name) =>
    wordsOf(name)
      .slice(0, -1)
      .some((word) => said.has(word)),
  );
}

/** A step of a trie: the words that may come next. */
interface Branch {
  next: Map<string, Branch>;
  isEnd: boolean;
}

/** What some notes say, to be looked for in any other text. The time that takes does not grow with their length. */
export class Phrases {
  readonly #root: Branch = { next: new Map(), isEnd: false };

  /** Whatever `kept` also says is left out. */
  constructor(notes: readonly string[], kept = "") {
    const keptWords = ` ${wordsOf(kept).join(" ")} `;
    for (const words of notes.flatMap(phrasesOf)) {
      if (words.length === 0 || keptWords.includes(` ${words.join(" ")} `)) continue;
      let branch = this.#root;
      for (const word of words) {
        const next = branch.next.get(word) ?? { next: new Map(), isEnd: false };
        branch.next.set(word, next);
        branch = next;
      }
      branch.isEnd = true;
    }
  }

  get isEmpty(): boolean {
    return this.#root.next.size === 0;
  }

  /** The first of them that the text has. */
  firstIn(text: string): string | undefined {
    const words = wordsOf(text);
    for (let start = 0; start < words.length; start++) {
      let branch: Branch | undefined = this.#root;
      let end = start;
      while (branch && !branch.isEnd) branch = branch.next.get(words[end++] ?? "");
      if (branch) return words.slice(start, end).join(" ");
    }
    return undefined;
  }
}
