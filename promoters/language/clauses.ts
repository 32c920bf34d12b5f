import { masked } from "../../notes/sentences.js";
import { sliceWhole } from "../../notes/text.js";

export interface Clause {
  /** Without the word that joined it to the one before. */
  text: string;
  /** This clause and those that follow it in its sentence, up to a question. */
  rest: string;
  isQuestion: boolean;
}

const MAX_SENTENCE_CHARS = 5000;
const AUXILIARY = "can|could|would|will|should|shall|do|does|did|is|are|was|were|am|have|has";
const ASKS = `(?:(?:${AUXILIARY}) (?:you|i|we|there)\\b|(?:is|are|was|does|would|will) (?:it|this|that|these)\\b|(?:how|what|why|where|which)(?:'s| (?:\\w+ )?(?:${AUXILIARY})\\b(?= (?:you|i|we|the|my|some|it|this|that)\\b))|any (?:tips|ideas|advice)\\b)`;
const JOINER = "(?:and|but|so|yet|though|although|plus|also)";
const SPEAKER = "(?:now )?(?:i|we|my|our)\\b";
const PAUSE = "(?:[,;:]| [-–—]|—) ?";
const BOUNDARY = new RegExp(
  [
    `${PAUSE}(?:${JOINER},? )*(?=${ASKS})`,
    `(?:${PAUSE}| )(?:${JOINER},? )+(?=${SPEAKER}|${ASKS}|(?:please )?(?:from now on|going forward)\\b)`,
    `${PAUSE}(?:${JOINER},? )+(?=(?:please )?(?:always|never|remember|the|since|as of|given)\\b)`,
    `(?:${PAUSE}| )(?:especially )?(?:since|as|because|given(?: that)?|considering(?: that)?) (?=i (?:\\w+ly )?prefer\\b)`,
    `${PAUSE}(?:especially )?(?:given that|considering(?: that)?) (?=${SPEAKER})`,
    ", (?=i\\b)(?<!\\b(?:when|whenever|if|unless|before|after|for|in) [^,]{1,80}, )",
    "; ",
  ].join("|"),
  "gi",
);
const QUESTION = new RegExp(`^${ASKS}`, "i");
const FILLER = /,? (?:you know|i mean|i guess),|\b(?:kinda|sorta) /gi;
const OPENER =
  /^(?:(?:ok(?:ay)?|oh|ah|hm+|well|yes|yeah|yep|sure|fine|great|thanks|alright|right|cool|good|hey|hi|no|nope|wait|stop|actually|honestly|personally|btw|by the way|fyi|important|note|again|as i said|i(?:'ve)? told you(?: before| already)?|one more thing|also)[,:!.-]+ ?|(?:and|but|so|also|btw|fyi|ok(?:ay)?|actually|please),? )+/i;

/** Opens the part of a sentence that says why. */
export const REASON =
  /\b(?:because|(?<!and |but )since(?! \d)|due to|so that|so we|as it|in order to|(?<!\b(?:decided|chose|chosen|agreed|opted|prefer|like|want|need|have|going|sure|remember) )to (?:avoid|keep|prevent|preserve|save|reduce))\b/i;

function splitAt(text: string, boundary: RegExp): { from: number; to: number }[] {
  const cuts = [...masked(text).matchAll(boundary)];
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return starts.map((from, place) => ({ from, to: cuts[place]?.index ?? text.length }));
}

/** The main clauses of an English sentence. People run them together, and a preference often sits before a question. */
export function clausesOf(sentence: string): Clause[] {
  const text = sliceWhole(sentence, MAX_SENTENCE_CHARS)
    .replace(FILLER, (filler) => (filler.endsWith(",") ? "," : ""))
    .replace(OPENER, "");
  const spans = splitAt(text, BOUNDARY).map((span, place, all) => {
    const words = masked(text.slice(span.from, span.to));
    const endsAsking = place === all.length - 1 && words.endsWith("?") && !/^(?:i|my)\b/i.test(words);
    return { ...span, isQuestion: QUESTION.test(words) || endsAsking };
  });
  return spans.map(({ from, to, isQuestion }, place) => {
    const question = spans.findIndex((later, index) => index > place && later.isQuestion);
    const last = spans.at(question < 0 ? -1 : question - 1);
    const cut = (end?: number): string => text.slice(from, end).replace(OPENER, "").replace(/\?$/, "");
    return { text: cut(to), rest: cut(last?.to), isQuestion };
  });
}
