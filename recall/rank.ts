import { conditionOf, type Filter } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { select } from "../indexers/metadata/selection.js";
import type { Meaning } from "../indexers/semantic/semantic-index.js";
import { StillroomError } from "../notes/errors.js";
import { LIMITS } from "../notes/limits.js";
import { confidenceOf } from "./confidence.js";
import { shortfalls } from "./degraded.js";
import { gather } from "./gather.js";
import { matchKeywords } from "./keyword-match.js";
import { type Keyword, weighKeywords } from "./keywords.js";
import type { Mode } from "./query.js";
import { parseQuery } from "./query.js";
import { rerank } from "./rerank.js";
import type { Ranked } from "./signals.js";
import { type Evidence, measure, type Signals, WEIGHTS } from "./signals.js";
import { completions } from "./spelling.js";

export type { Mode, Ranked };

export interface RankOptions {
  filter?: Filter;
  mode?: Mode;
  /** How many notes are wanted. Each index supplies more candidates than that. */
  limit?: number;
  /** Quotes and `-word` are ordinary text. */
  plain?: boolean;
  /** The query is still being typed, so its last word may be only the start of one. */
  tentative?: boolean;
  /** False skips a configured reranker. */
  rerank?: boolean;
  now?: Date;
  /** For measuring what each signal is worth. */
  weights?: Signals;
}

export interface Ranking {
  /** Every passage that bears on the query, best first. */
  passages: Ranked[];
  keywords: Keyword[];
  /** How many notes the filter allows. */
  population: number;
  /** Each signal's share of a score. */
  weights: Signals;
  confidence: number;
  /** What is missing or behind, each with its fix. */
  degraded: string[];
  notices: string[];
}

const DEPTH = 32;
/** Just after a start, keywords answer sooner than keep an agent waiting longer than this for the model. */
const MODEL_WAIT_MS = 500;
/** Unrelated texts reach this cosine by chance. */
const CHANCE_COSINE = 0.1;
const BY_KEYWORD: readonly (keyof Signals)[] = [
  "passage",
  "note",
  "coverage",
  "noteCoverage",
  "name",
  "pairs",
  "exact",
];
const BY_MEANING: readonly (keyof Signals)[] = ["meaning", "noteMeaning"];

/** The one ranking, behind every command, route and tool. */
export async function rank(indexes: Indexes, text: string, options: RankOptions = {}): Promise<Ranking> {
  if (text.length > LIMITS.queryChars) {
    throw new StillroomError("too_large", `A query may have at most ${LIMITS.queryChars} characters.`, {
      field: "query",
    });
  }
  const { mode = "hybrid", now = new Date() } = options;
  const query = parseQuery(text, { now, plain: options.plain });
  if (options.tentative) query.clues.push(...completions(indexes.fulltext, query));
  const degraded = new Set(shortfalls(indexes, mode));
  // The model works on its own thread while this one looks up the keywords.
  const embedding = mode === "keyword" ? Promise.resolve(undefined) : meaningOrNot(indexes, query.text, mode, degraded);
  await new Promise(setImmediate);

  const allowed = select(indexes.metadata, conditionOf(options.filter ?? {}));
  const weighed = weighKeywords(indexes.fulltext, query, allowed);
  const keywords = mode === "semantic" && (await embedding) ? undefined : weighed;
  const depth = Math.ceil(Math.max((options.limit ?? 0) * 1.5, DEPTH) / 4) * 4;
  const sources = { keywords, meaning: embedding, period: query.period };
  const candidates = await gather(indexes, weighed.selection, sources, depth, degraded);
  const meaning = await embedding;
  const matches = keywords && matchKeywords(candidates, query, keywords);
  const evidence = measure(candidates, { matches, meaning, period: query.period, now }).filter(bearsOnQuery);

  const unused = [...(keywords ? [] : BY_KEYWORD), ...(meaning ? [] : BY_MEANING)];
  if (!query.period) unused.push("date");
  if (query.literals.length === 0) unused.push("exact");
  const weights = shares(options.weights ?? WEIGHTS, unused);
  const scored = evidence.map((one) => Object.assign(one, { score: scoreOf(one.signals, weights) })).sort(byScore);
  const passages =
    options.rerank === false ? scored : (await rerank(indexes, query.text, scored, degraded)).sort(byScore);
  return {
    passages,
    keywords: weighed.keywords,
    population: weighed.population,
    weights,
    confidence: confidenceOf(bestOfEachNote(passages), weighed, keywords !== undefined),
    degraded: [...degraded],
    notices: weighed.notices,
  };
}

/** The first passage of each note. Hard links to one file are one note. */
export function bestOfEachNote<T extends Evidence>(passages: readonly T[]): T[] {
  const best = new Map<NoteRecord["inode"], T>();
  for (const passage of passages)
    if (!best.has(passage.candidate.note.inode)) best.set(passage.candidate.note.inode, passage);
  return [...best.values()];
}

/** Ties go to the newer note, then by path, so that a rebuilt index gives the same order. */
export function byScore(a: Ranked, b: Ranked): number {
  const [first, second] = [a.candidate, b.candidate];
  const compare = (one: string, other: string): number => Number(one > other) - Number(one < other);
  return (
    b.score - a.score ||
    compare(second.note.time, first.note.time) ||
    compare(first.note.path, second.note.path) ||
    first.position + a.place - second.position - b.place
  );
}

async function meaningOrNot(
  indexes: Indexes,
  text: string,
  mode: Mode,
  degraded: Set<string>,
): Promise<Meaning | undefined> {
  try {
    return await indexes.semantic.meaningOf(text, mode === "hybrid" ? MODEL_WAIT_MS : undefined);
  } catch (error) {
    if (!(error instanceof StillroomError)) throw error;
    degraded.add(`Only keywords were searched. ${error.message}`);
    return undefined;
  }
}

function bearsOnQuery({ signals, cosine = 0 }: Evidence): boolean {
  return signals.note > 0 || cosine > CHANCE_COSINE || signals.date === 1;
}

/** The weights as shares of the most that this query's signals could add. */
function shares(weights: Signals, unused: readonly (keyof Signals)[]): Signals {
  const shared = { ...weights };
  for (const name of unused) shared[name] = 0;
  const total = Object.values(shared).reduce((sum, weight) => sum + weight);
  for (const name of SIGNAL_NAMES) shared[name] /= total;
  return shared;
}

export const SIGNAL_NAMES = Object.keys(WEIGHTS) as (keyof Signals)[];

export function scoreOf(signals: Signals, weights: Signals): number {
  let score = 0;
  for (const name of SIGNAL_NAMES) score += signals[name] * weights[name];
  return Math.max(0, score);
}
