import { termsOf, UNSPACED_CHARACTER } from "../indexers/fulltext/terms.js";
import { STOP_WORDS } from "../notes/stop-words.js";

// These lists only weigh words. In a language that they lack, remarks are matched on their shared words alone.

/** Articles, pronouns and the like: English, then German, French, Spanish, Italian, Portuguese and Dutch. */
const FUNCTION_TERMS = new Set(
  termsIn(`${[...STOP_WORDS].join(" ")} always every only must ok okay yes btw fyi here per go under over above below
    der die das den dem des ein eine einen und oder ist sind im mit von zu auf für bei wir ich es immer bitte
    le la les un une de du et ou est sont en dans pour sur avec nous je ce que qui toujours
    el los las una del y o son se con por para al lo siempre il gli di della e sono che sempre
    os um uma da em na com het een van op voor zijn`),
);

/** Words that are common where something is changed or taken back, in the same languages, Russian, Chinese and Japanese. */
const CHANGE_TERMS = new Set(
  `now instead anymore longer forget scratch wrong actually switch moved replace drop stop no
    jetzt sofort statt stattdessen nicht vergiss désormais maintenant finalement plutôt oublie
    ahora mejor olvida ora adesso invece agora voortaan теперь больше вместо 以后 现在 改用 不再 今後 代わ`
    .split(/\s+/)
    .flatMap(termsIn),
);

/** Words that turn up in requests on any subject. */
export const EVERYDAY_ROOTS: ReadonlySet<string> = new Set(
  termsIn(`use make add run write keep put get set show open create change update fix check need want work call ask send
    start look try new time name never not don't code file line test error app page project package branch commit push
    pull request review build user data issue`).map(rootOf),
);

/** Words that frame a rule on any subject. Two remarks that share only these are not about one thing. */
export const FRAMING_ROOTS: ReadonlySet<string> = new Set(
  termsIn("use never not don't want need make keep").map(rootOf),
);

/** Where a script has no spaces, each pair of characters is a term. */
function termsIn(text: string): string[] {
  const { words } = termsOf(text);
  if (!/\P{ASCII}/u.test(text)) return words;
  return words.flatMap((word, place) => {
    if (!UNSPACED_CHARACTER.test(word)) return word;
    const next = words[place + 1] ?? "";
    return UNSPACED_CHARACTER.test(next) ? `${word} ${next}` : [];
  });
}

/** The terms that say what a text is about, as the full-text index has them. */
export function contentTerms(text: string): string[] {
  return termsIn(text).filter((term) => !FUNCTION_TERMS.has(term) && !CHANGE_TERMS.has(term) && !/^[a-z]$/.test(term));
}

export function rootsOf(text: string): Set<string> {
  return new Set(contentTerms(text).map(rootOf));
}

const REPEAT_SHARE = 0.7;

/** Whether a text says little that another does not, in much the same words. */
export function isMostlyIn(roots: ReadonlySet<string>, other: ReadonlySet<string>): boolean {
  let shared = 0;
  for (const root of roots) if (other.has(root)) shared += 1;
  return shared >= roots.size * REPEAT_SHARE;
}

/** The stemmer knows only English. In most other languages the forms of a word agree in their first six letters. */
function rootOf(term: string): string {
  return term.length > 6 && /^\p{L}+$/u.test(term) ? term.slice(0, 6) : term;
}

export function hasChangeWord(text: string): boolean {
  // At the start of a request, "now" only brings in the next step.
  return termsIn(text.replace(/^\W*(?:ok\w*\W+)?now\b/i, "")).some((term) => CHANGE_TERMS.has(term));
}
