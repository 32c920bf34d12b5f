import { masked } from "../../notes/sentences.js";
import { allTerms, gistOf } from "../language/gist.js";
import { takeValues, type Values } from "../language/values.js";
import { lacking, plainQuotes, stemsOf } from "../language/words.js";

/** A statement taken apart: "The staging database now listens on port 5433". */
export interface Claim {
  /** The terms before the verb. Numbers and names here say which thing is meant. */
  subject: string[];
  /** The verb's stem. Empty for one that only joins a thing to its value, such as "is" or "changed to". */
  verb: string;
  /** The terms after it, less the values. */
  detail: string[];
  values: Values;
  /** It says that something changed. */
  isChange: boolean;
  /** It narrows where it holds: "for uploads". */
  isQualified: boolean;
  /** The thing has one such value at a time, so another replaces it even where nothing says that it changed. */
  isFirm: boolean;
}

const STATES =
  "is|are|has|have|equals?|costs?|lives?|resides?|runs?|listens?|uses?|expires?|ends?|starts?|begins?|opens?|closes?|takes?|holds?|works?|points?|defaults?|requires?|lasts?|allows?|keeps?|weighs?|earns?|meets?|reports?";
const CHANGES =
  "moved|changed|switched|raised|lowered|increased|decreased|reduced|bumped|upgraded|downgraded|updated|extended|rescheduled|shortened|postponed|migrated|renamed|dropped";
// A word just before "is" is a noun, as in "the default branch is". "Raised by 5" gives no new value; "raised to 5" does.
const VERB = new RegExp(
  `(?<=\\S)(?: (?:${STATES}|(?:${CHANGES})(?= to | from )|must be|should be) (?!(?:[a-z-]+ ){0,2}(?:is|are) )|: | = )`,
  "i",
);
const JOINING_VERB = new RegExp(`^(?:is|are|equals?|\\w+ be|:|=|${CHANGES})$`);
export const CHANGE = new RegExp(`\\b(?:${CHANGES}|now|these days|as of|no longer|any ?more)\\b`, "i");
/** What holds on one occasion, or beside something else, replaces nothing. */
export const PASSING_OR_ADDED =
  /\b(?:today|tonight|yesterday|tomorrow|(?:this|last|next) (?:time|morning|week|month)|also|too|as well|another|sometimes)\b/i;
const FILLERS = stemsOf(`${STATES} ${CHANGES} now currently current still set scheduled due days instead`);
const ASIDE =
  /[,;]? \(?\b(?:because|since|due to|so that|which|instead of|rather than|up from|down from|previously|formerly|was(?= \d)|not(?<=, not)|as of)\b.*|\bfrom \S+(?: \S+){0,2} (?=to )/i;
const CHANGED_BY = new RegExp(`^(?:i|we)(?:'ve| have)? (${CHANGES}) ((?:the|my|our) .+?) (?=(?:from|to) )`, "i");
const UNCLEAR_SUBJECT = /\b(?:i|we|you|it|they|he|she|this|that|if|when|how|what|always|never|one|nothing|no|an?)\b|,/i;
const PROPER_NAME = /(?<=^ *|\b(?:in|on|at|to|for|by|now) )\p{Lu}[\p{L}+#-]*(?: \p{Lu}[\p{L}-]*)*/u;
/** A thing has one of these at a time, so a second name replaces the first. Someone may like, use or work on many. */
const ONE_AT_A_TIME =
  /^(?:(?:lives?|resides?) in|works? (?:at|for)|reports? to|(?:is|are) (?:now )?(?:hosted|located|based|(?:owned|led|managed) by)|uses? \S+ (?:for|as))\b/;
const SINGLES_OUT = /\b(?:favou?rite|default|preferred|primary|main|current)\b/i;

interface Parts {
  head: string;
  verb: string;
  tail: string;
}

/** Undefined unless the sentence states what something is at present. An event, an order or a denial is no claim. */
export function claimOf(sentence: string): Claim | undefined {
  const text = plainQuotes(sentence)
    .replace(/^(?:update|note|correction|fyi): /i, "")
    .replace(CHANGED_BY, "$2 $1 ");
  const parts = partsOf(text);
  if (!parts) return undefined;
  const { head, verb } = parts;
  const isSpeaker = /^(?:i|we)\b(?: now| currently)?$/i.test(head);
  const subject = isSpeaker ? ["i"] : lacking(stemsOf(head), FILLERS);
  if ((!isSpeaker && UNCLEAR_SUBJECT.test(head)) || subject.length === 0 || subject.length > 6) return undefined;

  const isChange = CHANGE.test(text);
  const { values, left } = valuesIn(parts, isChange);
  const isName = Object.keys(values).every((type) => type === "name");
  if (isName && !(values.name && namesOnlyOne(parts, left))) return undefined;
  const detail = lacking(stemsOf(left), [...FILLERS, ...subject]);
  // After a label comes its value. A whole sentence there is someone speaking.
  if (verb === ":" && (detail.length > 2 || text.endsWith("!"))) return undefined;
  return {
    subject,
    verb: JOINING_VERB.test(verb) ? "" : (stemsOf(verb)[0] ?? "have"),
    detail,
    values,
    isChange,
    isQualified: /\b(?:for|in|on|when|during|if|unless|with) +(?:the )?\p{L}/iu.test(left),
    isFirm: isName || (measuresOnlyOne(parts, values, left) && detail.length <= 4),
  };
}

function partsOf(text: string): Parts | undefined {
  const verb = VERB.exec(masked(text));
  if (!verb || text.endsWith("?") || PASSING_OR_ADDED.test(text)) return undefined;
  const tail = text
    .slice(verb.index + verb[0].length)
    .replace(ASIDE, " ")
    .replace(/[.!]+$/, "");
  // "Has a check-up on March 3" is one of many, and "is running" will pass.
  if (tail.length > 160 || /\b(?:not|never|no)\b|n't\b|^(?:an?|\w+ing)\b/i.test(tail)) return undefined;
  return { head: text.slice(0, verb.index), verb: verb[0].trim().toLowerCase(), tail };
}

/** Numbers, dates and identifiers. Failing those a proper name, or the few words that a default or favourite is. */
function valuesIn({ head, tail }: Parts, isChange: boolean): { values: Values; left: string } {
  const taken = takeValues(tail);
  if (Object.keys(taken.values).length > 0) return taken;
  const isWord = (SINGLES_OUT.test(head) && stemsOf(tail).length <= 3) || (isChange && /^ *to \S+ *$/.test(tail));
  const name = PROPER_NAME.exec(tail)?.[0] ?? (isWord ? tail : "");
  const terms = lacking(stemsOf(name), FILLERS);
  return terms.length > 0 ? { values: { name: [terms.join(" ")] }, left: tail.replace(name, "·") } : taken;
}

/** "The on-call lead is Ana" or "Ana lives in Leeds", as against "Ana's friend is Bo" or "Ana moved to Billing". */
function namesOnlyOne({ head, verb, tail }: Parts, left: string): boolean {
  const isEquation = JOINING_VERB.test(verb) && /^ *(?:now |to )?·(?: now)? *$/.test(left);
  return ONE_AT_A_TIME.test(`${verb} ${tail}`) || (isEquation && (/^the /i.test(head) || SINGLES_OUT.test(head)));
}

/** "The limit is 5" or "Ana has 2 cats", as against "Steps: 9000", "Ana has ticket 12" or "Ana works on Mondays". */
function measuresOnlyOne({ head, verb }: Parts, values: Values, left: string): boolean {
  if (verb === ":") return false;
  if (/^ha(?:s|ve)$/.test(verb)) return left.startsWith("·");
  const isDefinite = /^(?:the|my|our)\b|'s /i.test(head);
  // Meetings and trips recur, so only a closely named thing has one day: "the launch deadline".
  const isDay = Object.keys(values).every((type) => type === "date" || type === "weekday");
  if (isDay) return isDefinite && stemsOf(head).length > 1 && (JOINING_VERB.test(verb) || /^(?:expir|end)/.test(verb));
  return isDefinite || JOINING_VERB.test(verb);
}

/** A rule that sets a value: "Keep lines under 100 characters", "Use ruff for linting". */
export function claimOfRule(rule: string): Claim | undefined {
  const [, tool, purpose] = /\buse (\S+) (?:for|as) (.+)/i.exec(rule) ?? [];
  const { values, left } = tool && purpose ? { values: { name: stemsOf(tool) }, left: purpose } : takeValues(rule);
  if ((values.name && !tool) || PASSING_OR_ADDED.test(rule)) return undefined;
  const subject = lacking(allTerms(gistOf(left)), FILLERS);
  // Two things may both be forbidden.
  if (Object.keys(values).length === 0 || subject.length === 0 || gistOf(rule).for.length === 0) return undefined;
  // A rule for Mondays stands beside one for Fridays.
  const isFirm = !values.weekday && !values.date;
  return { subject, verb: "", detail: [], values, isChange: CHANGE.test(rule), isQualified: true, isFirm };
}

/** Two claims can be about one thing only if they share one of these. */
export function keysOf({ subject, detail }: Claim): string[] {
  return [...new Set([subject, [...subject, ...detail]].map((terms) => terms.toSorted().join(" ")))];
}

/** Whether two claims surely give the same attribute of the same thing different values. */
export function disagree(one: Claim, other: Claim): boolean {
  const isChange = one.isChange || other.isChange;
  if (!(isChange || (one.isFirm && other.isFirm)) || !areOnOneAttribute(one, other)) return false;
  const differing = Object.entries(one.values).filter(([type, values]) => {
    const others = other.values[type];
    return others && lacking(values, others).length > 0 && lacking(others, values).length > 0;
  });
  // "5% in 2023" and "7% in 2024" are both true: one value says which case the other is for.
  const hasSameTypes = Object.keys(one.values).length === Object.keys(other.values).length;
  return isChange ? differing.length > 0 : differing.length === 1 && hasSameTypes;
}

function areOnOneAttribute(one: Claim, other: Claim): boolean {
  const [mine, theirs] = [one, other].map(({ subject, detail }) => [...subject, ...detail]) as [string[], string[]];
  if (lacking(one.subject, theirs).length > 0 || lacking(other.subject, mine).length > 0) return false;
  // "Opens at 9" and "closes at 5" differ by the verb alone. "Listens on port 80" and "port is 81" both name the port.
  const withVerb = [one, other].filter(({ verb }) => verb);
  if (one.verb !== other.verb && (withVerb.length > 1 || withVerb[0]?.detail.length === 0)) return false;
  const added = lacking(mine, theirs).length + lacking(theirs, mine).length;
  if (added === 0) return true;
  // Word of a change is often terser than what it changes: "the limit is 100 requests", "the limit is now 250".
  const [terser, wordier] = mine.length < theirs.length ? [one, other] : [other, one];
  const isShortened = added === Math.abs(mine.length - theirs.length) && added <= 2;
  return terser.isChange && isShortened && !wordier.isQualified && terser.subject.length > 1;
}
