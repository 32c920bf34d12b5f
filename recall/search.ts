import { z } from "zod";
import type { Filter } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { collectionOf } from "../notes/collections.js";
import { isLesson } from "../notes/note.js";
import { shorten } from "../notes/text.js";
import { withLessonsCounted } from "./advice/gate.js";
import { passageOf } from "./candidate.js";
import { RELEVANCE_THRESHOLD } from "./confidence.js";
import { LaterWords, laterWordSchema } from "./later-words.js";
import { pageOf } from "./page.js";
import { type Ranked, type Ranking, type RankOptions, rank, SIGNAL_NAMES } from "./rank.js";
import { ruleOf } from "./rules.js";
import { SNIPPET_CHARS, snippetOf } from "./snippet.js";

export const hitSchema = z.object({
  id: z.string().describe("The note's identity: its `id`, else `collection/path`."),
  path: z.string().describe("Absolute."),
  file: z.string().describe("`collection/path`, which `get` accepts."),
  collection: z.string(),
  title: z.string(),
  line: z.int().describe("Where `text` starts in the file."),
  text: z.string(),
  score: z.number().describe("From 0 to 1. It orders this query's hits; `confidence` says whether they are relevant."),
  date: z.string().describe("When the note was created, else last saved."),
  createdAt: z.string().describe("The same, as an instant."),
  tier: z.string().optional(),
  kind: z.string().optional(),
  project: z.string().optional(),
  tags: z.array(z.string()),
  outdatedBy: z.string().optional().describe("Possibly outdated: the identity of a newer note with another value."),
  later: z
    .array(laterWordSchema)
    .optional()
    .describe("What was said later on the same subject, oldest first. It may or may not change this."),
  explain: z.record(z.string(), z.number()).optional().describe("What each signal added to the score."),
});

export const searchResultSchema = z.object({
  hits: z.array(hitSchema),
  confidence: z
    .number()
    .describe("From 0 to 1, comparable between queries: how likely the first hit is to be relevant."),
  notices: z.array(z.string()).describe("Such as that nothing relevant was found."),
  degraded: z.array(z.string()).describe("What is missing or behind, each with its fix."),
});

export type Hit = z.output<typeof hitSchema>;
export type SearchResult = z.output<typeof searchResultSchema>;

export interface SearchOptions extends RankOptions {
  explain?: boolean;
}

export const NOTHING_RELEVANT = "Nothing relevant was found.";

/** The best notes for a query, one hit for each. */
export async function search(indexes: Indexes, query: string, options: SearchOptions = {}): Promise<SearchResult> {
  const { limit = 10, explain = false } = options;
  const ranking = withLessonsCounted(indexes.metadata, await rank(indexes, query, options));
  const laterWords = new LaterWords(indexes, options.filter);
  const hits = pageOf(indexes.metadata, ranking, limit).map((ranked) => {
    const hit = withStatement(indexes, ranked.candidate.note, hitOf(ranked, ranking, options.filter));
    const later = laterWords.on(ranked.candidate.note, hit);
    return {
      ...hit,
      later: later.length > 0 ? later : undefined,
      explain: explain ? contributions(ranked, ranking) : undefined,
    };
  });
  return { hits, ...verdictOf(ranking) };
}

/** A lesson is often found by its line on when it matters, which alone tells the reader nothing. */
function withStatement({ metadata }: Indexes, note: NoteRecord, hit: Hit): Hit {
  const statement = isLesson(note) && hit.text.startsWith("When: ") ? ruleOf(metadata, note) : undefined;
  return statement ? { ...hit, line: statement.line, text: shorten(statement.text, SNIPPET_CHARS) } : hit;
}

export function verdictOf({ confidence, notices, degraded }: Ranking): Omit<SearchResult, "hits"> {
  const verdict = confidence < RELEVANCE_THRESHOLD ? [NOTHING_RELEVANT] : [];
  return { confidence: rounded(confidence), notices: [...verdict, ...notices], degraded };
}

export function hitOf(ranked: Ranked, { keywords }: Ranking, filter?: Filter): Hit {
  const { note } = ranked.candidate;
  const { line, text } = snippetOf(passageOf(ranked), keywords, SNIPPET_CHARS);
  const file = fileIn(note, filter);
  return {
    id: note.key,
    path: note.path,
    file,
    collection: collectionOf(file),
    title: note.title,
    line,
    text,
    score: rounded(ranked.score),
    date: note.day,
    createdAt: note.time,
    tier: note.tier,
    kind: note.kind,
    project: note.scope.project,
    tags: note.tags,
    outdatedBy: filter?.asOf ? undefined : note.standing.outdatedBy,
  };
}

/** A note's name in a collection that was asked for. */
export function fileIn(note: NoteRecord, filter?: Filter): string {
  return note.files.find((file) => filter?.collections?.includes(collectionOf(file))) ?? note.file;
}

function contributions({ signals, reranked = 0 }: Ranked, { weights }: Ranking): Record<string, number> {
  const added = SIGNAL_NAMES.map((name): [string, number] => [name, rounded(signals[name] * weights[name])]);
  return Object.fromEntries([...added, ["reranker", rounded(reranked)]].filter(([, share]) => share !== 0));
}

export const rounded = (value: number): number => Math.round(value * 10_000) / 10_000;
