import { shorten } from "../../notes/text.js";
import { doesWork, SKIPS_CHECK } from "./commands.js";
import { findFailures } from "./failures.js";
import { SURE_SENTENCE_END } from "./lines.js";
import { gist } from "./reply.js";
import { isAboutDelivery, namesWork, subjectsOf } from "./routine.js";
import type { Step } from "./steps.js";
import { codeSpan } from "./wording.js";

/** Something that a session left open, and the step whose words it repeats. */
export interface OpenItem {
  step: Step;
  text: string;
}

type Reply = Step & { kind: "reply" };

const ITEM_CHARS = 300;
const REQUEST_CHARS = 200;

/** The label under which an agent lists what it has not done. */
const REMAINING =
  /^(?:(?:suggested |recommended )?next steps?|remaining (?:work|steps|tasks)|still (?:open|to do)|open items|follow-ups?|not done)\b[^:.]{0,40}: \S/i;
const OFFER = /\b(?:want me to|like me to|should I|shall I|ok(?:ay)? to|ready to)\b/i;
/** An offer to wait ends with the session that made it. */
const WAITING = /\b(?:me to|I) (?:keep )?(?:watch|wait|monitor|poll)/i;
/** Leans on the sentence before it. */
const POINTS_BACK = /\b(?:it|them|that|this|those|these)\b/i;
/** Leans on a list, which a line of the hand-over has no room for. */
const POINTS_AT_LIST =
  /\b(?:which|(?:option|step|approach) \(?\w\b|(?:first|second|third|last|other) one|of (?:these|those|them))\b/i;

/** What the next session could take up, each item in words that stand alone. An exchange is a prompt and all that followed. */
export function openItemsOf(exchanges: readonly Step[][]): OpenItem[] {
  const last = exchanges.at(-1) ?? [];
  const answer = answerIn(last);
  return [
    ...openTodos(exchanges),
    ...remainingWork(exchanges),
    ...(answer ? closingQuestion(answer) : [...unfinishedRequest(last), ...failingCommands(last)]),
  ];
}

function answerIn(exchange: readonly Step[]): Reply | undefined {
  const reply = exchange.findLast((step): step is Reply => step.kind === "reply");
  return reply?.isClosing ? reply : undefined;
}

/** A list that later requests' edits passed by was given up, and no longer says what is left. */
function openTodos(exchanges: readonly Step[][]): OpenItem[] {
  const place = exchanges.findLastIndex((exchange) => exchange.some(({ kind }) => kind === "todos"));
  const step = exchanges[place]?.findLast(({ kind }) => kind === "todos");
  const later = exchanges.slice(place + 1).flat();
  if (step?.kind !== "todos" || later.some(({ kind }) => kind === "edit")) return [];
  return step.open.map((todo) => ({ step, text: `To do: ${todo}` }));
}

/** What the last real answer lists as not done. A "commit this" after it changes nothing in that. */
function remainingWork(exchanges: readonly Step[][]): OpenItem[] {
  const isSubstantial = (exchange: Step[]): boolean =>
    namesWork(typedIn(exchange[0]).join(" ")) || exchange.some(({ kind }) => kind === "edit");
  const since = exchanges.slice(Math.max(0, exchanges.findLastIndex(isSubstantial)));
  const listed = since.flatMap((exchange) => {
    const step = answerIn(exchange);
    const line = step && ownLines(step).findLast((one) => REMAINING.test(one));
    return step && line ? { step, text: gist([line], ITEM_CHARS) } : [];
  });
  return listed.slice(-1).filter(({ text }) => !SKIPS_CHECK.test(text));
}

/** Without the lines that pass on a command from a tool's output, which must not come back as the thing to do next. */
function ownLines({ said, unverified }: Reply): string[] {
  return said.map((line, place) => (unverified[place] ? "" : line));
}

function closingQuestion(step: Reply): OpenItem[] {
  const text = questionIn(ownLines(step).at(-1) ?? "");
  return text ? [{ step, text }] : [];
}

/** The question on which a line ends, with the sentence before it where it needs that. Undefined if it cannot stand alone. */
export function questionIn(line: string): string | undefined {
  const sentences = line.split(SURE_SENTENCE_END);
  const place = sentences.findLastIndex((sentence) => /[?？]$/.test(sentence));
  const [before = "", question] = [sentences[place - 1], sentences[place]];
  if (!question || place < sentences.length - 2) return undefined;
  if ([SKIPS_CHECK, WAITING, POINTS_AT_LIST].some((shape) => shape.test(question))) return undefined;
  const isClear = namesWork(question) || isAboutDelivery(question);
  const leans = !isClear || (POINTS_BACK.test(question) && !isAboutDelivery(question));
  const both = `${before} ${question}`;
  if (leans && OFFER.test(question) && subjectsOf(before).length >= 3 && both.length <= ITEM_CHARS) return both;
  return isClear && (!leans || subjectsOf(question).length >= 4) ? shorten(question, ITEM_CHARS) : undefined;
}

function typedIn(step: Step | undefined): string[] {
  return step && "lines" in step ? step.lines.flatMap(({ text, isPasted }) => (isPasted ? [] : text)) : [];
}

/** The request that the session ended in the middle of, in the person's words. */
function unfinishedRequest(exchange: readonly Step[]): OpenItem[] {
  const [step] = exchange;
  const request = gist(typedIn(step), REQUEST_CHARS);
  if (!step || !namesWork(request)) return [];
  const wasStopped = exchange.at(-1)?.kind === "stop";
  return [{ step, text: `${wasStopped ? "Stopped by the user" : "Not finished"}: ${request}` }];
}

/** After an edit nobody knows whether a command still fails, and git's own complaints are about the moment. */
function failingCommands(exchange: readonly Step[]): OpenItem[] {
  return findFailures(exchange)
    .filter(({ failure: { worked, edited } }) => !worked && edited.length === 0)
    .filter(({ failure: { command } }) => doesWork(command) && !command.startsWith("git "))
    .map(({ failure, step }) => ({ step, text: `${codeSpan(failure.command)} still fails.` }));
}
