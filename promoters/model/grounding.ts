import { areOpposed, gistOf } from "../language/gist.js";
import { lacking, stemOf, stemsOf, wordsOf } from "../language/words.js";

/** What a rewording may add: words that join or frame a statement and name nothing. */
const PLAIN_TERMS = stemsOf(
  `use run prefer like want need keep make set choose chose decide decided avoid instead rather fail fails work works
   user person team project before after first now apply follow check try get go call include require mean
   cause tend often usually same both otherwise`,
);
const POINTING_TERMS = stemsOf("let one option first second third last other former latter way");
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
  const added = wordsOf(written).filter((word) => {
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

/** Whether a rewording adds nothing to its evidence, keeps most of the statement, and does not turn it round. */
export function isFaithful(written: string, statement: string, evidence: string): boolean {
  const { invented, unfamiliar } = groundingOf(written, `${statement} ${evidence}`);
  const terms = lacking(stemsOf(statement), [...PLAIN_TERMS, ...POINTING_TERMS]);
  const lost = lacking(terms, stemsOf(written));
  const keepsEnough = lost.length <= terms.length / 2 && !/\d/.test(lost.join());
  const [before, after] = [gistOf(statement), gistOf(written)];
  const keepsDenial = before.against.length === 0 || after.against.length > 0;
  return invented.length + unfamiliar.length === 0 && keepsEnough && keepsDenial && !areOpposed(before, after);
}
