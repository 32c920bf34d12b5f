import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { realFolder } from "../../notes/git.js";
import { pathWithin } from "../../notes/paths.js";
import { sentencesOf } from "../../notes/sentences.js";
import { decodeText } from "../../notes/text.js";
import { contentTerms } from "../../recall/vocabulary.js";

/** Codex reads no more than this of its instructions, so what stands further down may never have been seen. */
const MAX_BYTES = 32 * 1024;
const IMPORT = /(?<=^|\s)@([\w./-]+\.md)\b/gi;
const COMMENT = /<!--.*?-->/gs;
const BLOCK_START = /\n\s*\n|\n(?=\s*(?:[-*+#>|]|\d+[.)] ))/;
const NEGATION = /\b(?:not?|never|avoid|without|stop|instead)\b|n['’]t\b/gi;
const NEGATING_TERMS = new Set(contentTerms("not never avoid without don't"));
/** A much longer sentence may hold the same words under a condition. */
const LEAST_SHARE = 0.6;

interface Wording {
  terms: string[];
  negations: number;
}

/**
 * What the agent has been told by the project's own instruction files. Telling it twice costs a line and keeping quiet
 * may cost a mistake, so a text counts as stated only where a file has its very words, in their order.
 */
export class Instructions {
  #sentences: Wording[] | undefined;

  /** `names` are the files that the agent loads from each of `folders`: the first of them that is there. */
  constructor(
    private readonly folders: readonly string[],
    private readonly names: readonly string[],
  ) {}

  get isEmpty(): boolean {
    return this.#stated().length === 0;
  }

  states(text: string): boolean {
    const wanted = this.isEmpty ? [] : wordingsOf(text);
    return wanted.length > 0 && wanted.every((one) => this.#stated().some((other) => isWithin(one, other)));
  }

  #stated(): Wording[] {
    this.#sentences ??= this.folders.flatMap((folder) => this.#textsIn(folder)).flatMap(cachedWordings);
    return this.#sentences;
  }

  #textsIn(folder: string): string[] {
    for (const name of this.names) {
      const path = join(folder, name);
      const text = this.#read(path);
      if (text === undefined) continue;
      // No agent follows an import in AGENTS.md.
      const imports = name === "AGENTS.md" ? [] : [...text.matchAll(IMPORT)];
      return [text, ...imports.flatMap(([, file = ""]) => this.#read(resolve(dirname(path), file)) ?? [])];
    }
    return [];
  }

  #read(path: string): string | undefined {
    try {
      const isInProject = this.folders.some((folder) => pathWithin(folder, realFolder(path)));
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!isInProject || !stats?.isFile()) return undefined;
      return stats.size > 32 * MAX_BYTES ? "" : decodeText(readFileSync(path).subarray(0, MAX_BYTES));
    } catch {
      // The agent could not read it either.
      return undefined;
    }
  }
}

/** Every prompt of a session meets the same files. */
const wordingCache = new LRUCache<string, Wording[]>({ max: 20, memoMethod: (text) => wordingsOf(text) });

function cachedWordings(text: string): Wording[] {
  return wordingCache.memo(text);
}

function wordingsOf(text: string): Wording[] {
  return text
    .replace(COMMENT, "")
    .split(BLOCK_START)
    .flatMap(sentencesOf)
    .map((sentence) => ({
      terms: contentTerms(sentence).filter((term) => !NEGATING_TERMS.has(term)),
      negations: sentence.match(NEGATION)?.length ?? 0,
    }))
    .filter(({ terms }) => terms.length > 0);
}

function isWithin(part: Wording, whole: Wording): boolean {
  if (part.negations !== whole.negations || part.terms.length < whole.terms.length * LEAST_SHARE) return false;
  let matched = 0;
  for (const term of whole.terms) if (term === part.terms[matched]) matched += 1;
  return matched === part.terms.length;
}
