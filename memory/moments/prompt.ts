import { facet } from "../../indexers/filter.js";
import { squashed } from "../../notes/text.js";
import { isNearEnough, passesGate } from "../../recall/advice/gate.js";
import { groupOf, type Judged, judgeLines } from "../../recall/advice/judge.js";
import { type Ranking, rank } from "../../recall/rank.js";
import { SPEAKER_LABEL } from "../../recall/remarks.js";
import { quotationsIn, ruleOf } from "../../recall/rules.js";
import { snippetOf } from "../../recall/snippet.js";
import { type Advice, AdviceList, NO_ADVICE, type Offer, type Setting } from "./advice.js";
import { queryFor } from "./need.js";
import { LEAD_CHARS } from "./reference.js";
import { triggered } from "./tool-use.js";

const MAX_CHARS = 1200 - LEAD_CHARS;
const MAX_LINE_CHARS = 720;
/** Less room than this holds no line worth trying. */
const LEAST_ROOM = 100;
/** Once one line has passed the gate, others follow it down to this share of its chance. */
const FURTHER_SHARE = 0.12;
/** Fewer letters may be in a prompt by chance. */
const LEAST_QUOTED_CHARS = 24;

const STATES_A_RULE = /\b(?:always|never|don't|do not|should|must|instead|we use|because|prefer)\b/i;
const ASKS_WHY = /^(?:what|when|where|which|who|why|how)\b[^\n]*\?|\bwhy\b|\b(?:error|fail(?:s|ed|ing)?)\b/i;
const SPEAKERS: Partial<Record<Judged["kind"], string>> = {
  agent: "The agent said",
  user: "The user said",
  pasted: "A plan or review said",
};

/** What a prompt was looked up as, and the lines that could answer it, the likeliest first. */
export interface Lookup {
  prompt: string;
  ranking: Ranking;
  lines: Judged[];
}

/** The lines that are likely to help with the prompt, if it asks for anything, and the session has not had them. */
export async function adviceOnPrompt(setting: Setting, prompt: string): Promise<Advice> {
  const lookup = await lookUp(setting, prompt);
  return lookup ? adviceFrom(setting, lookup) : NO_ADVICE;
}

export async function lookUp({ indexes, filter, sessionId }: Setting, prompt: string): Promise<Lookup | undefined> {
  const query = queryFor(prompt);
  if (!query) return undefined;
  const where = { all: [filter.where ?? [], sessionId ? { not: facet("session_id", sessionId) } : []].flat() };
  const ranking = await rank(indexes, query, { filter: { ...filter, where }, plain: true, rerank: false });
  const lines = judgeLines(indexes.metadata, ranking);
  const obeyed = sessionsGiven(query, lines);
  return {
    prompt,
    ranking,
    lines: lines.filter(
      (line) => isAnswer(line) && !obeyed.has(line.ranked.candidate.note.key) && !restates(line, query),
    ),
  };
}

/** Sessions that were given this very order. What they hold is a report of carrying it out, which matches well and teaches nothing. */
function sessionsGiven(query: string, lines: readonly Judged[]): Set<string> {
  const order = bare(query.split("\n")[0] ?? "");
  const same = ASKS_WHY.test(query)
    ? []
    : lines.filter(({ kind, excerpt }) => kind === "user" && bare(excerpt.text) === order);
  return new Set(same.map(({ ranked }) => ranked.candidate.note.key));
}

/** A decision that rests on words which the person has just typed again tells the agent nothing that the prompt does not. */
function restates({ kind, ranked: { candidate } }: Judged, query: string): boolean {
  if (kind !== "lesson" || candidate.note.kind !== "decision" || "joined" in candidate.note.fields) return false;
  const quoted = bare(candidate.passages().flatMap(({ text }) => quotationsIn(text))[0] ?? "");
  return quoted.length >= LEAST_QUOTED_CHARS && bare(query).includes(quoted);
}

function bare(text: string): string {
  return squashed(text.replace(SPEAKER_LABEL, ""));
}

/** Never the old question alone, the old report of an error, or a list of what was changed. */
function isAnswer({ kind, excerpt: { text } }: Judged): boolean {
  if (kind === "user") return !text.includes("?") && STATES_A_RULE.test(text);
  return kind === "failure" ? text.includes(" worked") : kind !== "output" && kind !== "record";
}

function adviceFrom(setting: Setting, { prompt, ranking, lines }: Lookup): Advice {
  const list = new AdviceList(setting, MAX_CHARS);
  for (const { note, why } of triggered(setting, { error: prompt }).slice(0, 1)) {
    const excerpt = ruleOf(setting.indexes.metadata, note);
    if (excerpt) list.add({ note, excerpt, isWhole: true, why });
  }
  // What the session already has does not open the gate for the rest.
  const fresh = lines.filter((line) => !list.isBarred(placeOf(line)));
  const best = fresh.find((line) => passesGate(line, ranking));
  for (const line of best ? fresh : []) {
    if (line.chance < (best?.chance ?? 0) * FURTHER_SHARE || list.room < LEAST_ROOM) break;
    // A model has drawn the lessons of a session that it read, so more of that session's talk must earn its own place.
    if (line.wasRead && !passesGate(line, ranking)) continue;
    const goesWithBest = line.ranked.candidate.note === best?.ranked.candidate.note;
    if (goesWithBest || isNearEnough(line, ranking)) list.add(offerOf(line, ranking));
  }
  return list.advice;
}

function placeOf({ ranked: { candidate }, excerpt, kind }: Judged): Pick<Offer, "note" | "excerpt" | "isWhole"> {
  const isOnlyParagraph = (): boolean => !/\n\s*\n/.test(candidate.passages()[0]?.text.replace(/^#.*\s+/, "") ?? "");
  const isWhole = kind === "lesson" || (kind === "note" && candidate.note.passageCount === 1 && isOnlyParagraph());
  return { note: candidate.note, excerpt, isWhole };
}

function offerOf(line: Judged, { keywords }: Ranking): Offer {
  const { excerpt, kind, chance } = line;
  const unlabelled =
    groupOf(line) === "notes" ? excerpt.text.replace(/^#+ (.*)\s+/, "$1: ") : excerpt.text.replace(SPEAKER_LABEL, "");
  const { text } = snippetOf(
    { ...excerpt, text: unlabelled.replace(/^[-*] /, ""), headings: [] },
    keywords,
    MAX_LINE_CHARS,
  );
  const speaker = excerpt.text.startsWith("- Agent (unverified") ? "The agent passed on, untried" : SPEAKERS[kind];
  const why = `matches the prompt, with a chance of ${chance.toFixed(2)}`;
  return { ...placeOf(line), wording: speaker ? `${speaker}: ${text}` : text, why };
}
