import { stemmer } from "stemmer";
import { FUNCTION_WORDS } from "../../notes/stop-words.js";

const WORD = /[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}_]|[.:/@'-](?=[\p{L}\p{N}])|,(?=\d{3}\b))*[+#%]*/gu;

/** Apostrophes as typed on any keyboard, made plain. The length is kept. */
export function plainQuotes(text: string): string {
  return text.replace(/[’‘]/g, "'");
}

/** Versions, paths and hyphenated names stay whole. */
export function wholeWordsOf(text: string): string[] {
  return plainQuotes(text.normalize("NFC")).match(WORD) ?? [];
}

/** A word's stem, or undefined for a word that only carries grammar. */
export function stemOf(word: string): string | undefined {
  const bare = word.toLowerCase().replace(/'(?:s|m|re|ve|d|ll)$/, "");
  if (FUNCTION_WORDS.has(bare) || /n't$|^(?:cannot|dont)$/.test(bare)) return undefined;
  return /^[a-z]+$/.test(bare) ? stemmer(bare) : bare;
}

/** The distinct stems of a text's content words, in order. */
export function stemsOf(text: string): string[] {
  return [...new Set(wholeWordsOf(text).flatMap((word) => stemOf(word) ?? []))];
}

export function lacking(terms: readonly string[], among: readonly string[]): string[] {
  return terms.filter((term) => !among.includes(term));
}

/** A capital first letter and a final stop. A name spelt like `iOS` or `api.yaml` is left as it is. */
export function asSentence(text: string): string {
  const trimmed = text.trim().replace(/[\s,;:–—\\-]+$/, "");
  const opened = trimmed.replace(/^\p{Ll}(?=[\p{Ll}']*(?:[\s,]|$))/u, (letter) => letter.toUpperCase());
  return /[.!?…。]["”']?$/.test(opened) ? opened : `${opened}.`;
}
