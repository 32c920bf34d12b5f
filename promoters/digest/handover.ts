import { AGENT_TITLES, isAgentName } from "../../notes/agents.js";
import { dayOf } from "../../notes/dates.js";
import { shorten } from "../../notes/text.js";
import type { Digest, Statement } from "./format.js";
import { SURE_SENTENCE_END } from "./lines.js";
import { gist } from "./reply.js";
import { resultIn } from "./result.js";
import { isAboutDelivery, isRoutine, namesWork, subjectsOf } from "./routine.js";

const TITLE_CHARS = 72;
const GOAL_CHARS = 240;
const RESULT_CHARS = 320;
const REQUEST_CHARS = 140;
/** A later request with fewer, such as "the other comments", explains nothing. */
const LEAST_REQUEST_SUBJECTS = 3;
/** "Go on" and "commit this" name no goal. */
const LEAST_REQUEST_WORDS = 4;
/** A shorter answer is taken only where there is no longer one. */
const LEAST_RESULT_CHARS = 100;

/**
 * The digest with its title, goal and result, picked from those lines of the dialogue that are `usable`. Each keeps the
 * turn that it was picked from, so that it can be forgotten along with that turn's words.
 */
export function withHandOver(digest: Digest, usable: (statement: Statement) => boolean = () => true): Digest {
  const dialogue = digest.statements.filter((one) => one.section === "dialogue" && !one.subagent && usable(one));
  const turns = turnsOf(dialogue.filter(({ speaker }) => speaker !== "tool"));
  const [goal, answers] = [goalOf(turns, digest), answersOf(turns)];
  const answer = bestOf(answers);
  // In a session that moved on, the result makes sense only beside the request that it answers.
  const request = answer && requestFor(answer, answers);
  const laterGoal = goal && request && request.turn > goal.turn ? request : undefined;
  const title = digest.title || (goal && titleOf(goal.text)) || plainTitle(digest);
  // A next step quotes its turn, so it goes when any line of that turn is forgotten.
  const spoiled = new Set(
    digest.statements.flatMap((one) => (one.section === "dialogue" && !usable(one) ? one.turn : [])),
  );
  const rest = digest.statements.filter(({ section, turn }) => section !== "next" || !spoiled.has(turn));
  return {
    ...digest,
    title,
    statements: [goal ?? [], laterGoal ?? [], answer?.result ?? answer?.plain ?? [], rest].flat(),
  };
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
  return turn && picked("goal", turn, gist(textsOf(turn), GOAL_CHARS));
}

/** A reply that closed the agent's turn, with the prompts since the one before it. A slash command leaves none. */
interface Answer {
  prompts: Statement[][];
  isReport: boolean;
  result?: Statement;
  /** Its start as it is, for a session in which "It builds now" is all that was said. */
  plain?: Statement;
}

/** A remark made on the way is no answer, so a session that was cut off may have none. */
function answersOf(turns: readonly Statement[][]): Answer[] {
  const answers: Answer[] = [];
  let prompts: Statement[][] = [];
  for (const [place, turn] of turns.entries()) {
    // Where the sender did not say which replies close a turn, it is those that a prompt follows.
    const reply = turn[0]?.reply ?? (isPrompt(turns[place + 1] ?? []) ? "answer" : "remark");
    if (isPrompt(turn)) prompts.push(turn);
    else if (reply !== "remark" && turn[0]?.mark !== "decision") {
      const lines = textsOf(turn.filter(({ mark }) => mark !== "unverified"));
      const result = picked("result", turn, resultIn(lines, RESULT_CHARS));
      const plain = picked("result", turn, gist(lines, RESULT_CHARS));
      answers.push({ prompts, isReport: reply === "report", result, plain });
      prompts = [];
    }
  }
  return answers;
}

/** The last report of work that was asked for, or else the last answer to a real request. */
function bestOf(answers: readonly Answer[]): Answer | undefined {
  const telling = answers.filter(({ result }) => result);
  // "Yes, do it" leads to work, and "commit this" only to a receipt, though a file be edited on the way.
  const wanted = telling.filter(({ prompts, isReport }) => {
    const asked = textsOf(prompts.flat()).join(" ");
    return namesWork(asked) || (isReport && !isAboutDelivery(asked));
  });
  return (
    wanted.findLast(({ isReport }) => isReport) ??
    wanted.findLast(({ result }) => (result?.text.length ?? 0) >= LEAST_RESULT_CHARS) ??
    wanted.at(-1) ??
    telling.at(-1) ??
    answers.findLast(({ isReport }) => isReport)
  );
}

/** What the person typed to get this answer. Where that was only "yes", what they typed for the answer before. */
function requestFor(answer: Answer, answers: readonly Answer[]): Statement | undefined {
  const isAssent = answer.prompts.length > 0 && isRoutine(textsOf(answer.prompts.flat()).join(" "));
  const { prompts = [] } = (isAssent ? answers[answers.indexOf(answer) - 1] : answer) ?? {};
  return prompts
    .map((turn) => turn.filter(({ speaker, mark }) => speaker === "user" && mark !== "decision"))
    .map((turn) => picked("goal", turn, gist(textsOf(turn), REQUEST_CHARS)))
    .findLast((request) => request && subjectsOf(request.text).length >= LEAST_REQUEST_SUBJECTS);
}

function picked(section: "goal" | "result", [first]: readonly Statement[], text: string): Statement | undefined {
  return first && text ? { section, speaker: "tool", text, turn: first.turn, day: first.day } : undefined;
}

function titleOf(goal: string): string {
  const request = goal.replace(
    /^(?:(?:\/[\w:-]+|ok(?:ay)?|so|hey|hi|please|plan|(?:can|could) you)(?: ?[,:])? )+/i,
    "",
  );
  const [first = ""] = request.split(SURE_SENTENCE_END).flatMap((sentence) => sentence.split("; "));
  const title = shorten((first.length < TITLE_CHARS / 6 ? request : first).replaceAll("`", ""), TITLE_CHARS);
  return title.replace(/[.:?]$/, "").replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (letter) => letter.toUpperCase());
}

function plainTitle({ source, project, created }: Digest): string {
  return `${isAgentName(source) ? AGENT_TITLES[source] : "Agent"} session${project ? ` in ${project}` : ""}, ${dayOf(new Date(created))}`;
}
