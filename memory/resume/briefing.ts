import { seesAll, tokenOf } from "../../access/caller.js";
import { type Filter, facet, RULE, scopePart } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isCurrent } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { oneLine, shorten } from "../../notes/text.js";
import { type Budget, type Gauge, gaugeOf } from "../../recall/budget.js";
import { context } from "../../recall/context.js";
import { LaterWords } from "../../recall/later-words.js";
import { isStatement } from "../../recall/remarks.js";
import { byStanding, headlineOf, ruleOf } from "../../recall/rules.js";
import { sessionWarning } from "../health/problems.js";
import type { Session } from "../operation.js";
import { handOverOf } from "./hand-over.js";
import { latestSessions, worksIn } from "./sessions.js";

export interface BriefOptions {
  filter: Filter;
  budget: Budget;
  exceptSession?: string;
  /** The most that are told of. */
  sessions?: number;
  rulesOnly?: boolean;
  /** Leaves out the rules and lessons that are not for this agent. */
  applies?(note: NoteRecord): boolean;
  /** Leaves out of the hand-over a rule that the agent has from elsewhere. */
  isKnown?(said: string): boolean;
  remarksOn?(note: NoteRecord): string[];
}

/** The text, and the ids of the notes that each part of it had room for. */
export interface Briefing {
  text: string;
  warning?: string;
  rules: string[];
  sessions: string[];
  titled: string[];
}

/** Of the budget. What the rules leave goes to the hand-over, up to its own share, and the rest to titles. */
const SHARES = { rules: 0.6, handOver: 0.4 };
const SESSIONS_TOLD = 3;
const LESSONS = { read: 300, titled: 12 };
const TITLE_CHARS = 100;
const TITLES_LEAD = "Main lessons here. Search memory for one, or for any subject, to read more:";

/** What an agent should know before it starts: the rules, where the last sessions left off, and what it can ask for. */
export async function brief(session: Session, options: BriefOptions): Promise<Briefing> {
  const { indexes, caller } = session;
  const { filter, budget, rulesOnly, applies = () => true } = options;
  const recent = rulesOnly
    ? []
    : latestSessions(session, Math.min(options.sessions ?? SESSIONS_TOLD, SESSIONS_TOLD), options.exceptSession);
  const [gauge, warning, works] = await Promise.all([
    gaugeOf(budget),
    seesAll(tokenOf(caller)) && !rulesOnly ? sessionWarning(indexes) : undefined,
    worksIn(
      session,
      recent.filter(({ row }) => indexes.metadata.passes(row, filter)),
    ),
  ]);
  const parts = warning && gauge(warning) <= 1 ? [warning] : [];
  const joined = (...more: string[]): string => [...parts, ...more].filter(Boolean).join("\n\n");
  const left = (): number => Math.max(0, 1 - gauge(parts.length > 0 ? `${joined()}\n\n` : ""));

  const share = left() * (works.length > 0 ? SHARES.rules : 1);
  const part = (whole?: number): number | undefined => whole && Math.floor(whole * share);
  const rules = await context(indexes, "", {
    filter,
    maxChars: part(budget.maxChars),
    maxTokens: part(budget.maxTokens),
    applies,
    remarksOn: options.remarksOn,
  });
  if (rules.text) parts.push(rules.text);

  const lessons = rulesOnly ? [] : mainLessons(session, filter).filter(applies);
  const room = Math.min(left(), lessons.length > 0 ? SHARES.handOver : 1);
  const news = works.map((work) => ({
    ...work,
    corrections: work.corrections.filter((said) => !options.isKnown?.(said)),
  }));
  const handOver = handOverOf(news, rules.text, (text) => gauge(text) <= room && gauge(joined(text)) <= 1);
  parts.push(handOver.text);
  const titled = titlesThatFit(indexes, filter, lessons, (text) => gauge(joined(text)));
  const quoted = rules.sources.map(({ id }) => id);
  return {
    text: joined(titlesOf(titled.map(({ title }) => title))),
    warning,
    rules: quoted,
    sessions: handOver.told,
    titled: titled.map(({ key }) => key),
  };
}

/** The project's own short notes, less its rules: those that came up in most sessions first, then the newest. */
function mainLessons({ indexes: { metadata } }: Session, filter: Filter): NoteRecord[] {
  const own = [
    filter.where ?? [],
    facet("folder", "working"),
    facet("tier", "working"),
    { not: RULE },
    scopePart("project", filter.project),
  ].flat();
  const listed = (...more: typeof own): NoteRecord[] =>
    metadata.list({ ...filter, where: { all: [...own, ...more] } }, { limit: LESSONS.read });
  const notes = new Map([...listed(facet("field", "sessions")), ...listed()].map((note) => [note.row, note]));
  return [...notes.values()]
    .filter((note) => isStatement(note) && isCurrent(note) && note.id !== undefined)
    .sort(byStanding);
}

function titlesOf(titles: readonly string[]): string {
  return titles.length > 0 ? [TITLES_LEAD, ...titles.map((title) => `- ${title}`)].join("\n") : "";
}

/** A title has no room for what the person later said of its note, so such a note is left for the agent to come upon. */
function titlesThatFit(
  indexes: Indexes,
  filter: Filter,
  notes: readonly NoteRecord[],
  gauge: Gauge,
): { key: string; title: string }[] {
  const { metadata } = indexes;
  const laterWords = new LaterWords(indexes, filter);
  const fitting = notes.slice(0, LESSONS.titled).flatMap((note) => {
    const stated = ruleOf(metadata, note);
    if (!stated || laterWords.on(note, stated).length > 0) return [];
    return { key: note.key, title: headlineOf(metadata, note) ?? shorten(oneLine(stated.text), TITLE_CHARS) };
  });
  while (fitting.length > 0 && gauge(titlesOf(fitting.map(({ title }) => title))) > 1) fitting.pop();
  return fitting;
}
