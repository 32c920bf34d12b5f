import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** How much a context may hold. With both, it keeps within each. */
export interface Budget {
  maxChars?: number;
  maxTokens?: number;
}

/** The share of a budget that some text takes: at most 1 if it fits. */
export type Gauge = (text: string) => number;

export const DEFAULT_CONTEXT_CHARS = 4000;
const CHARS_PER_TOKEN = 4;

/** Tokens are counted by cl100k, or at four characters each if that gives more, since callers count either way. */
export async function gaugeOf({ maxChars, maxTokens }: Budget): Promise<Gauge> {
  if (maxTokens === undefined) return (text) => text.length / (maxChars ?? DEFAULT_CONTEXT_CHARS);
  // The build copies this one encoding out of the package, which is thirty times its size and so is not installed.
  const copy = pathToFileURL(createRequire(import.meta.url).resolve("#dist/bundle/cl100k.js")).href;
  const { countTokens }: typeof import("gpt-tokenizer/encoding/cl100k_base") = await import(copy);
  const chars = Math.min(maxChars ?? Number.POSITIVE_INFINITY, maxTokens * CHARS_PER_TOKEN);
  return (text) => {
    const byChars = text.length / chars;
    return byChars > 1 ? byChars : Math.max(byChars, countTokens(text, { disallowedSpecial: new Set() }) / maxTokens);
  };
}
