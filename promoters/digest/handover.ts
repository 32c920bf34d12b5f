import { AGENT_TITLES, isAgentName } from "../../notes/agents.js";
import { dayOf } from "../../notes/dates.js";
import { shorten } from "../../notes/text.js";
import type { Digest, Statement } from "./format.js";
import { SURE_SENTENCE_END } from "./lines.js";
import { gist } from "./reply.js";

const TITLE_CHARS = 72;
const GOAL_CHARS = 240;
const RESULT_CHARS = 320;
/** "Go on" and "commit this" name no goal, and the reply to them is no result. */
const LEAST_REQUEST_WORDS = 4;
const LEAST_RESULT_CHARS = 160;

/**
 * The digest with its title, goal and result, picked from those lines of the dialogue that are `usable`. Each keeps the
 * turn that it was picked from, so that it can be forgotten along with that turn's words.
 */
export function withHandOver(digest: Digest, usable: (statement: Statement) => boolean = () => true): Digest {
  const dialogue = digest.statements.filter((one) => one.section === "dialogue" && !one.subagent && usable(one));
  const turns = turnsOf(dialogue.filter(({ speaker }) => speaker !== "tool"));
  const [goal, result] = [goalOf(turns, digest), resultOf(turns)];
  const title = digest.title || (goal && titleOf(goal.text)) || plainTitle(digest);
  return { ...digest, title, statements: [goal ?? [], result ?? [], digest.statements].flat() };
}

function turnsOf(statements: readonly Statement[]): Statement[][] {
  const turns = new Map<number, Statement[]>();
  for (const statement of statements) {
    if (!turns.get(statement.turn)?.push(statement)) turns.set(statement.turn, [statement]);
  }
  return [...turns.values()];
}

const isPrompt = ([first]: readonly Statement[]): boolean => first?.speaker !== "agent";
const textsOf = (turn: readonly Statement[]): string[] => turn.map(({ text }) => text);
const isRequest = (turn: readonly Statement[]): boolean =>
  textsOf(turn)
    .join(" ")
    .split(/\s|(?=\p{sc=Han})/u).length >= LEAST_REQUEST_WORDS;

/** The first real request. Where another agent gave the orders, its brief. */
function goalOf(turns: readonly Statement[][], { unattended }: Digest): Statement | undefined {
  const prompts = turns.filter(isPrompt);
  const turn = prompts.find(isRequest) ?? prompts[0] ?? (unattended ? turns[0] : undefined);
  return turn && picked("goal", turn, GOAL_CHARS);
}

/** The agent's last full answer to a real request. */
function resultOf(turns: readonly Statement[][]): Statement | undefined {
  const answers = turns.flatMap((turn, place) => {
    const isClosing = !isPrompt(turn) && isPrompt(turns[place + 1] ?? []);
    return isClosing ? { turn, request: turns.findLast((one, at) => at < place && isPrompt(one)) } : [];
  });
  const full = answers.filter(({ turn }) => textsOf(turn).join("").length >= LEAST_RESULT_CHARS);
  const answer = full.findLast(({ request }) => !request || isRequest(request)) ?? full.at(-1) ?? answers.at(-1);
  return answer && picked("result", answer.turn, RESULT_CHARS);
}

function picked(section: "goal" | "result", statements: readonly Statement[], maxChars: number): Statement | undefined {
  const [first] = statements;
  const text = gist(textsOf(statements), maxChars);
  return first && text ? { section, speaker: "tool", text, turn: first.turn, day: first.day } : undefined;
}

function titleOf(goal: string): string {
  const request = goal.replace(/^(?:(?:ok(?:ay)?|so|hey|hi|please|plan|(?:can|could) you)[,:]? )+/i, "");
  const [first = ""] = request.split(SURE_SENTENCE_END).flatMap((sentence) => sentence.split("; "));
  const title = shorten((first.length < TITLE_CHARS / 6 ? request : first).replaceAll("`", ""), TITLE_CHARS);
  return title.replace(/[.:?]$/, "").replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (letter) => letter.toUpperCase());
}

function plainTitle({ source, project, created }: Digest): string {
  return `${isAgentName(source) ? AGENT_TITLES[source] : "Agent"} session${project ? ` in ${project}` : ""}, ${dayOf(new Date(created))}`;
}
