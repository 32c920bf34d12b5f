import { sentencesOf } from "../../notes/sentences.js";
import { REASON } from "../language/clauses.js";
import { type Gist, gistOf } from "../language/gist.js";
import { plainQuotes, stemOf, wholeWordsOf } from "../language/words.js";
import { CHANGE, type Claim, claimOf, claimOfRule, PASSING_OR_ADDED } from "./claims.js";

/** A sentence of a working note, or one clause of it, that another note might disagree with. */
export interface Assertion {
  /** The whole sentence. */
  text: string;
  claim?: Claim;
  /** Only in a brief note: a denial in the middle of a long one rests on what surrounds it. */
  stance?: Stance;
  /** For a rule in a brief note: what it chooses, and what it turns down. */
  gist?: Gist;
  isChange: boolean;
}

/** What is affirmed or denied. "Ana lives in Leeds" and "Ana no longer lives in Leeds" have one `wording`. */
export interface Stance {
  /** Its words in order, since "from A to B" is not "from B to A". */
  wording: string;
  isDenied: boolean;
}

const MAX_SENTENCE_CHARS = 400;
const RULE = /^(?:always|never|use|keep|from now on|(?:i|we) (?:now )?(?:prefer|use|always))\b/i;
/** Between two statements in one sentence: a semicolon, or the turn from what was to what is. */
const CLAUSE_BREAK = /; |(?<=\b(?:no longer|any ?more)\b.*?)(?:,| and| but)+ (?=(?:\S+ ){0,2}now\b)/i;
const DENIAL = /\b(?:not|never|no longer)\b|n't\b/gi;
const EMPHASIS = /\b(?:from now on|any ?more|always|now|still|currently|please|do|does|the)\b/gi;
/** A thing may happen one day and not the next. */
const PAST = /\b(?:did|was|were|had|could)(?:n't)?\b/i;

/** What a paragraph of plain text asserts. */
export function assertionsOf(paragraph: string, isBrief: boolean): Assertion[] {
  return sentencesOf(paragraph)
    .filter((text) => text.length <= MAX_SENTENCE_CHARS && !text.endsWith("?"))
    .flatMap((text) => text.split(CLAUSE_BREAK).flatMap((clause) => assertionOf(clause, text, isBrief) ?? []));
}

function assertionOf(clause: string, text: string, isBrief: boolean): Assertion | undefined {
  const isRule = RULE.test(clause);
  const claim = isRule ? claimOfRule(clause) : claimOf(clause);
  const isChange = CHANGE.test(clause);
  if (isBrief) return { text, claim, stance: stanceOf(clause), gist: isRule ? gistOf(clause) : undefined, isChange };
  // Within a document, one word seldom says which thing is meant.
  return claim && !isRule && claim.subject.length + claim.detail.length > 1 ? { text, claim, isChange } : undefined;
}

function stanceOf(clause: string): Stance | undefined {
  const [main = ""] = plainQuotes(clause).split(REASON);
  const denials = main.match(DENIAL)?.length ?? 0;
  if (denials > 1 || PAST.test(main) || PASSING_OR_ADDED.test(main) || /(?:not|n't) always/i.test(main))
    return undefined;
  const words = wholeWordsOf(main.replace(DENIAL, " ").replace(EMPHASIS, " "));
  const wording = words.map((word) => stemOf(word) ?? word.toLowerCase().replace(/^has$/, "have")).join(" ");
  // "It" and "she" may mean another thing in another note.
  const isClear = words.length > 1 && !/^(?:it|he|she|they|this|that)\b/.test(wording);
  return isClear ? { wording, isDenied: denials === 1 } : undefined;
}
