import { stemOf, stemsOf, wholeWordsOf } from "../language/words.js";

/** What a rewording may add: words that join or frame a statement and name nothing. */
const PLAIN_TERMS = stemsOf(
  `use run prefer like want need keep make set choose chose decide decided avoid instead rather fail fails work works
   user person team project before after first now apply follow check try get go call include require mean
   cause tend often usually same both otherwise`,
);
const COUNTING =
  /^(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|hundred|thousand|million|half|twice)$/i;

export interface Grounding {
  /** Names, numbers and paths that the evidence lacks. Any one of these condemns the text. */
  invented: string[];
  /** Other words that it lacks. Code cannot tell an ordinary word from a name in lower case, such as `yarn`. */
  unfamiliar: string[];
}

/** Holds what a model wrote against the evidence that it was given. */
export function groundingOf(written: string, evidence: string): Grounding {
  const known = stemsOf(evidence);
  const code = [...written.matchAll(/`([^`]+)`|(?<!\S)(--?[a-z][\w-]*|[~.]*\/\S*\w)/g)].map(
    ([, span, bare]) => span ?? bare ?? "",
  );
  const added = wholeWordsOf(written).filter((word) => {
    const term = stemOf(word);
    return term && !known.includes(term) && !PLAIN_TERMS.includes(term);
  });
  const opensSentence = (word: string): boolean =>
    /^\p{Lu}\p{Ll}+$/u.test(word) && new RegExp(`(?:^|[.!?:] )${word}`).test(written);
  const isSpecific = (word: string): boolean => COUNTING.test(word) || !(/^[a-z']+$/.test(word) || opensSentence(word));
  return {
    invented: [...code.filter((span) => !evidence.includes(span)), ...added.filter(isSpecific)],
    unfamiliar: added.filter((word) => !isSpecific(word)),
  };
}
