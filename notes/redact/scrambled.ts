import { randomness } from "./randomness.js";
import type { Token } from "./tokens.js";

const RUN = /(?<![^\s"'`：])[!#-&(-[\]-_a-~]{10,100}(?![^\s"'`])/g;
const CODE =
  /[aA]-[zZ]|0-9|\$\{\w+\}|\$\(|:\/\/|%[\dA-F]{2}\w*%[\dA-F]{2}|\(\?[:<=!]|\d\.\d+\.\d|\d\d:\d\d|\*\*|<\/[a-z]|^\w+(?:\.\w+)+\(|[a-f\d]{7}|HEAD/;
const NAME = /^-{0,2}[A-Za-z_.-]{4,}[=:]/;
const KINDS = /[a-z]+|[A-Z]+|\d+|[^A-Za-z\d]/g;

/** What password managers make from the whole keyboard. Its punctuation would cut it into harmless pieces. */
export function* scrambledIn(text: string): Generator<Token & { isSure: boolean }> {
  for (const { 0: run, index } of text.matchAll(RUN)) {
    const name = NAME.exec(run)?.[0] ?? "";
    const value = run.slice(name.length);
    const symbols = new Set(value.match(/[^A-Za-z\d]/g));
    if (symbols.size < 2 || value.length < 10 || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) continue;
    // In code, most letters are in words, and so the kind of character seldom changes.
    const changes = value.match(KINDS)?.length ?? 0;
    const inWords = value.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}/g)?.filter((word) => randomness(word) < 0) ?? [];
    if (changes < value.length * 0.55 || inWords.join("").length > value.length * 0.3 || CODE.test(value)) continue;
    const isSure = symbols.size >= 3 && /[!@#%^&~]/.test(value) && randomness(value) >= 10;
    yield { text: value, start: index + name.length, end: index + run.length, isInAddress: false, isSure };
  }
}
