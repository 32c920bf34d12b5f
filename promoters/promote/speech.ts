import { masked, sentencesOf } from "../../notes/sentences.js";
import { claimOf } from "../facts/claims.js";
import { type Clause, clausesOf, REASON } from "../language/clauses.js";
import { asSentence, stemsOf, wholeWordsOf } from "../language/words.js";
import { FORMS, type Form, type Kind } from "./forms.js";
import { type Signal, signalsWhere } from "./signals.js";

/** Something in a session that might be worth keeping. */
export interface Reading {
  kind: Kind;
  /** Worded to stand alone. */
  statement: string;
  /** The words as the session has them. */
  quote: string;
  signals: Signal[];
}

/** Where in the dialogue the words came. */
export interface Position {
  /** The person had just stopped the agent. */
  isCorrection?: boolean;
  /** The command that they stopped. */
  stopped?: string;
  /** The words lie deep within a long turn, where people paste what others wrote. */
  isBuried?: boolean;
}

const CONTRAST = /(?:,| and| but) (?:not|never) \S|\b(?:instead of|rather than)\b/i;
const GENERAL =
  /\b(?:(?:in|for|on|across) (?:this|the|our|all|every|any)(?: of)?(?: my| our)?(?: whole| entire)? (?:repo|repositor|project|codebase|team)|everywhere|anywhere|for everything|(?:for|in) (?:all|every)\b)/i;
const MOMENTARY =
  /\b(?:for now|right now|this time|(?<!\bat )once$|today(?!'s)|tonight|tomorrow|yet|for the moment|at the moment|temporarily|for this (?:task|one|run|change|pr|commit|session|step|test))\b/i;
const HEDGED = /\b(?:maybe|perhaps|probably|might|not sure|i think|i guess|wondering)\b/i;
const EMPHATIC =
  /^(?:IMPORTANT|NOTE)\b|^[Ii]mportant:|, ever\b|\b(?:told you|[Aa]s I said|[Hh]ow many times)\b|^[Aa]gain,/;
const OBJECTS = /^(?:no|nope|wrong|stop|that's (?:wrong|not right))(?:[,.!:]| [-–—])/i;
const POINTER =
  /\b(?:(?:this|these|those)\b(?! (?:repo|repository|project|codebase|machine|team)\b)|that (?:one|way|file|thing|approach|option|idea)\b|(?<=^(?:\S+ ){1,3})(?<!keep )(?:it|them)\b(?! (?:is|when|if)\b)|(?:it|them|that)(?=[,.!]|$| (?:again|instead|like)\b)|the (?:first|second|third|last|other|former|latter|same) (?:one|option|approach|way)\b|the above\b|option [a-d1-4]\b)/i;
const LEAD_IN =
  /^(?:(?:remember|keep in mind|bear in mind|don't forget|for future reference|for the record)(?: that| this:|[:,]| (?=(?:the|my|our|i|we)\b))|(?:can|could) you(?: please)?)\s*/i;
const LONG_CHARS = 320;

/** Reads what a person said, by its grammar and its place in the dialogue. */
export function readSpeech(text: string, position: Position = {}): Reading[] {
  const objects = OBJECTS.test(text);
  const sentences = sentencesOf(text);
  return sentences.flatMap((sentence, place) =>
    readSentence(sentence, sentences[place + 1] ?? "", { ...position, objects }),
  );
}

function readSentence(sentence: string, next: string, position: Position & { objects: boolean }): Reading[] {
  const readings: Reading[] = [];
  for (const clause of clausesOf(sentence)) {
    const form = formOf(clause);
    if (!form) continue;
    // An order's later clauses qualify it, while a remark's are about something else.
    const takesRest = form.kind === "instruction" || form.signal === "remember";
    const said = takesRest ? clause.rest : clause.text;
    const why = form.kind === "decision" && /^(?:because|that way|the reason)\b/i.test(next) ? ` ${next}` : "";
    const words = asSentence(said.replace(LEAD_IN, "")) + why;
    const signals = [form.signal, ...supportOf(form, masked(words), position), ...doubtsOf(words)];
    if (form.signal !== "standing" && form.kind === "instruction" && EMPHATIC.test(sentence)) signals.push("emphatic");
    if (position.isBuried) signals.push("pasted");
    const statement = form.signal === "choice" ? withStopped(words, position.stopped) : words;
    const quote = sentence.length > LONG_CHARS / 2 && sentence.includes(said) ? said : sentence + why;
    if (stemsOf(words).length > 1) readings.push({ kind: form.kind, statement, quote, signals });
    if (takesRest) break;
  }
  return readings;
}

function formOf({ text, isQuestion }: Clause): Pick<Form, "signal" | "kind"> | undefined {
  const words = masked(text);
  const form = FORMS.find(({ pattern }) => pattern.test(words));
  // "Could you always…" asks only out of politeness.
  if (isQuestion) return form?.signal === "standing" && /^(?:can|could) you/i.test(words) ? form : undefined;
  if (form) return form;
  const claim = claimOf(text);
  return claim?.isFirm || claim?.isChange ? { signal: "fact", kind: "fact" } : undefined;
}

function supportOf(
  { signal }: Pick<Form, "signal">,
  words: string,
  { isCorrection, objects }: Position & { objects: boolean },
): Signal[] {
  const is = (...signals: Signal[]): boolean => signals.includes(signal);
  return signalsWhere({
    // People also interrupt only to add something, so a plain fact corrects nothing unless it says so.
    correction: objects || (isCorrection && (!is("fact", "decision", "proposal") || CONTRAST.test(words))),
    terse: is("prohibition") && stemsOf(words).length < 3,
    reason: is("decision", "proposal", "convention") && REASON.test(words),
    contrast: is("choice", "convention", "taste") && CONTRAST.test(words),
    general: is("reminder", "choice", "prohibition", "convention", "taste") && GENERAL.test(words),
  });
}

/** What counts against any statement. */
export function doubtsOf(statement: string): Signal[] {
  const words = masked(statement);
  const [main = ""] = words.split(REASON);
  // A pointer late in a statement has something before it to point at.
  const pointsOut = (at: number): boolean => at >= 0 && stemsOf(main.slice(0, at)).length < 3;
  return signalsWhere({
    dangling: pointsOut(main.search(POINTER)),
    momentary: MOMENTARY.test(main),
    hedged: HEDGED.test(main),
    secret: statement.includes("[redacted:"),
    long: statement.length > LONG_CHARS,
  });
}

/** "Use pnpm" means little without the command that it stopped. */
function withStopped(statement: string, stopped?: string): string {
  const isCommand = stopped && stopped.length <= 60 && !stopped.includes("`") && /^[a-z][\w.-]* /.test(stopped);
  const saysIt = CONTRAST.test(statement) || wholeWordsOf(statement).length > 4;
  return isCommand && !saysIt
    ? `${statement.replace(/(?: instead)?[.!]+$/, "")} instead of \`${stopped}\`.`
    : statement;
}
