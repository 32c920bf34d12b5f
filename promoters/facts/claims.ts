import { masked } from "../language/clauses.js";
import { allTerms, gistOf } from "../language/gist.js";
import { takeValues, type Values } from "../language/values.js";
import { lacking, plainQuotes, stemsOf } from "../language/words.js";

/** A statement taken apart: "The staging database now listens on port 5433". */
export interface Claim {
  /** The terms before the verb. Numbers and names here say which thing is meant. */
  subject: string[];
  /** The terms after it, less the values. */
  detail: string[];
  values: Values;
  /** It says that something changed. */
  isChange: boolean;
  /** It narrows where it holds: "for uploads". */
  isQualified: boolean;
  /** It gives a definite thing a definite value. */
  isFirm: boolean;
}

const STATES =
  "is|are|has|have|equals?|costs?|lives?|resides?|runs?|listens?|uses?|expires?|ends?|starts?|begins?|opens?|closes?|happens?|takes?|holds?|works?|points?|defaults?|requires?|stands?|lasts?|allows?|keeps?|weighs?|earns?|meets?|owns?|leads?|reports?";
const CHANGES =
  "moved|changed|switched|raised|lowered|increased|decreased|reduced|bumped|upgraded|downgraded|updated|extended|rescheduled|shortened|revised|adjusted|postponed|migrated|renamed|dropped|pushed|became";
// A word just before "is" is a noun, as in "the default branch is".
const VERB = new RegExp(
  `(?<=\\S)(?: (?:${STATES}|${CHANGES}|will be|must be|should be) (?!(?:[a-z-]+ ){0,2}(?:is|are) )|'m |: | = )`,
  "i",
);
export const CHANGE = new RegExp(`\\b(?:${CHANGES}|now|new|these days|as of|no longer|any ?more)\\b`, "i");
export const CHANGE_VERB = new RegExp(`\\b(?:${CHANGES})\\b`, "i");
const FILLERS = stemsOf(
  `${STATES} ${CHANGES} now new currently current still set located hosted scheduled due days instead`,
);
const ASIDE =
  /[,;]? \(?\b(?:because|since|after|due to|so that|which|instead of|rather than|up from|down from|previously|formerly|was(?= \d)|not(?<=, not)|as of)\b.*|\bfrom \S+(?: \S+){0,2} (?=to )/i;
const CHANGED_BY = new RegExp(`^(?:i|we)(?:'ve| have)? (${CHANGES}) ((?:the|my|our) .+?) (?=(?:from|to) )`, "i");
const PROPER_NAME = /(?<=^ *|\b(?:in|on|at|to|by|is|now|uses?) )\p{Lu}[\p{L}+#-]*(?: \p{Lu}[\p{L}-]*)*/u;
/** A thing has one of these at a time, so a second name replaces the first. Someone may like many things. */
const ONE_AT_A_TIME =
  /\b(?:lives?|resides?|works? (?:at|for)|reports? to|runs? on|hosted|located|based|(?:owned|led|managed) by|uses? .+ (?:for|as))\b/i;
const SINGLES_OUT = /\b(?:favou?rite|default|preferred|primary|main|current)\b/i;

/** Undefined unless the sentence states what something is at present. An event, an order or a denial is no claim. */
export function claimOf(sentence: string): Claim | undefined {
  const text = plainQuotes(sentence)
    .replace(/^(?:update|note|correction|fyi): /i, "")
    .replace(CHANGED_BY, "$2 $1 ");
  const verb = VERB.exec(masked(text));
  if (!verb || text.endsWith("?")) return undefined;
  const head = text.slice(0, verb.index);
  const tail = text
    .slice(verb.index + verb[0].length)
    .replace(ASIDE, " ")
    .replace(/[.!]+$/, "");
  const isSpeaker = /^(?:i|we)\b(?: now| currently)?$/i.test(head);
  const subject = isSpeaker ? ["i"] : lacking(stemsOf(head), FILLERS);
  const isPlainSubject =
    isSpeaker || !/\b(?:i|we|you|it|they|he|she|this|that|if|when|how|what|always|never|one|another)\b|,/i.test(head);
  if (!isPlainSubject || subject.length === 0 || subject.length > 6 || tail.length > 160) return undefined;
  if (/\b(?:not|never|no)\b|n't\b/i.test(tail) || /^\w+ing\b/.test(tail)) return undefined;

  const isChange = CHANGE.test(text);
  const { values, left } = takeValues(tail);
  const isDefinite = /^(?:the|my|our)\b|'s /i.test(head);
  const isEquation = /^(?: is | are |: | = )$/.test(verb[0]);
  let rest = left;
  if (Object.keys(values).length === 0) {
    const mayName = isChange || ONE_AT_A_TIME.test(verb[0] + tail) || (isEquation && (isDefinite || verb[0] === ": "));
    const isWord =
      (isChange || SINGLES_OUT.test(head)) && !isSpeaker && !/^an? /.test(tail) && stemsOf(tail).length <= 3;
    const name = (mayName && PROPER_NAME.exec(tail)?.[0]) || (isWord && tail);
    const terms = lacking(stemsOf(name || ""), FILLERS);
    if (!name || terms.length === 0) return undefined;
    values.name = [terms.join(" ")];
    rest = tail.replace(name, " ");
  }
  const detail = lacking(stemsOf(rest), [...FILLERS, ...subject]);
  // After a label comes its value. A whole sentence there is someone speaking.
  if (verb[0] === ": " && (detail.length > (values.name ? 0 : 2) || text.endsWith("!"))) return undefined;
  // "Lives in" and "works at" are two facts about one person.
  if (values.name && /^ (?:work|report)/.test(verb[0])) detail.push(...stemsOf(verb[0]));
  const isQualified = /\b(?:for|in|when|during|if|unless|with) +(?:the )?\p{L}/iu.test(rest);
  return { subject, detail, values, isChange, isQualified, isFirm: isDefinite && detail.length <= 4 };
}

/** A rule that sets a value: "Keep lines under 100 characters", "Use ruff for linting". */
export function claimOfRule(rule: string): Claim | undefined {
  const [, tool, purpose] = /\buse (\S+) (?:for|as) (.+)/i.exec(rule) ?? [];
  const { values, left } = tool && purpose ? { values: { name: stemsOf(tool) }, left: purpose } : takeValues(rule);
  if (values.name && !tool) return undefined;
  const gist = gistOf(left);
  const subject = lacking(allTerms(gist), FILLERS);
  // Two things may both be forbidden.
  if (Object.keys(values).length === 0 || subject.length === 0 || gistOf(rule).for.length === 0) return undefined;
  return { subject, detail: [], values, isChange: CHANGE.test(rule), isQualified: true, isFirm: false };
}

/** Two claims can be about one thing only if they share one of these. */
export function keysOf({ subject, detail }: Claim): string[] {
  return [...new Set([subject, [...subject, ...detail]].map((terms) => terms.toSorted().join(" ")))];
}

/** Whether two claims give the same attribute of the same thing different values. */
export function disagree(one: Claim, other: Claim): boolean {
  const [mine, theirs] = [one, other].map(({ subject, detail }) => [...subject, ...detail]) as [string[], string[]];
  if (lacking(one.subject, theirs).length > 0 || lacking(other.subject, mine).length > 0) return false;
  const [onlyMine, onlyTheirs] = [lacking(mine, theirs), lacking(theirs, mine)];
  if (onlyMine.length > 0 && onlyTheirs.length > 0) return false;
  const wordier = onlyMine.length > 0 ? one : other;
  const added = onlyMine.length + onlyTheirs.length;
  const isChange = one.isChange || other.isChange;
  if (added > 0 && (wordier.isQualified || added > (isChange ? 2 : 1) || Math.min(mine.length, theirs.length) < 2))
    return false;
  const differing = Object.entries(one.values).filter(([type, values]) => {
    const others = other.values[type];
    return others && lacking(values, others).length > 0 && lacking(others, values).length > 0;
  });
  // "5% in 2023" and "7% in 2024" are both true: one value says which case the other is for.
  const measures = differing.filter(([type]) => type !== "time" || differing.length === 1);
  return measures.length === 1 || (isChange && measures.length > 1);
}
