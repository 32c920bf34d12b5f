// usage: node dist/bench/recall.js SET [--keep FOLDER] [--config JSON] [--every N]
// Recall on a labelled set, beside plain BM25, and with each signal left out in turn.
import { parseArgs } from "node:util";
import Sqlite from "better-sqlite3";
import { type Indexes, withIndexes } from "../indexers/indexes.js";
import { appendJournal } from "../notes/journal.js";
import { readNote } from "../notes/note.js";
import { loadSettings } from "../notes/settings/load.js";
import { STOP_WORDS } from "../notes/stop-words.js";
import { RELEVANCE_THRESHOLD } from "../recall/confidence.js";
import { context } from "../recall/context.js";
import { bestOfEachNote, byScore, type Ranking, rank, SIGNAL_NAMES, scoreOf } from "../recall/rank.js";
import { search } from "../recall/search.js";
import { auroc, evidenceIn, mean, ndcg, recallAt, table } from "./support/figures.js";
import { benchHome, collectionsOf, type Question, readFeedback, readQuestions } from "./support/set.js";

interface Answer {
  question: Question;
  files: string[];
  confidence?: number;
  evidence?: number;
}

const CONTEXT_CHARS = 2000;

/** FTS5 over whole notes: Porter stems, stop words dropped, the rest joined by OR, each collection apart. */
async function plainBm25({ metadata }: Indexes, collection: string): Promise<(question: string) => string[]> {
  const sqlite = new Sqlite(":memory:").exec(
    "CREATE VIRTUAL TABLE notes USING fts5(file UNINDEXED, body, tokenize = porter)",
  );
  for (const { file, path } of metadata.list({ collections: [collection] })) {
    sqlite.prepare("INSERT INTO notes VALUES (?, ?)").run(file, (await readNote(path)).body);
  }
  const best = sqlite
    .prepare<[string], string>("SELECT file FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10")
    .pluck();
  return (question) => {
    const words = (question.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word));
    return words.length > 0 ? best.all(words.map((word) => `"${word}"`).join(" OR ")) : [];
  };
}

/** The same candidates, scored without one signal. */
function without(signal: string, { passages, weights }: Ranking): string[] {
  const rescored = passages.map((passage) => ({
    ...passage,
    score: scoreOf(passage.signals, { ...weights, [signal]: 0 }),
  }));
  return bestOfEachNote(rescored.sort(byScore)).map(({ candidate }) => candidate.note.file);
}

async function answerAll(indexes: Indexes, questions: Question[]): Promise<Map<string, Answer[]>> {
  const answers = new Map<string, Answer[]>();
  const keep = (method: string, answer: Answer): void =>
    void answers.set(method, [...(answers.get(method) ?? []), answer]);
  const baselines = new Map<string, (question: string) => string[]>();
  for (const question of questions) {
    const { collection, question: text, evidence } = question;
    const filter = { collections: [collection] };
    const now = question.asked ? new Date(`${question.asked}T12:00`) : new Date();
    const baseline = baselines.get(collection) ?? (await plainBm25(indexes, collection));
    baselines.set(collection, baseline);
    keep("plain BM25", { question, files: baseline(text) });
    for (const mode of ["keyword", "semantic", "hybrid"] as const) {
      const { hits, confidence } = await search(indexes, text, { filter, mode, now });
      const packed =
        evidence.length > 0 ? await context(indexes, text, { filter, mode, now, maxChars: CONTEXT_CHARS }) : undefined;
      keep(mode, {
        question,
        files: hits.map(({ file }) => file),
        confidence,
        evidence: packed && evidenceIn(packed.text, evidence),
      });
    }
    for (const mode of ["keyword", "hybrid"] as const) {
      const ranking = await rank(indexes, text, { filter, mode, now, rerank: false });
      for (const signal of ["nothing", ...SIGNAL_NAMES])
        keep(`${mode}, less ${signal}`, { question, files: without(signal, ranking) });
    }
  }
  return answers;
}

function figuresOf(method: string, answers: Answer[]): Record<string, string | number> {
  const answerable = answers.filter(({ question }) => question.relevant.length > 0);
  const absent = answers.filter(({ question }) => question.relevant.length === 0);
  const over = (some: Answer[], figure: (files: string[], relevant: string[]) => number): number =>
    mean(some.map(({ files, question }) => figure(files, question.relevant)));
  const confidences = (some: Answer[]): number[] => some.flatMap(({ confidence }) => confidence ?? []);
  const sure = (some: Answer[]): number =>
    mean(confidences(some).map((confidence) => Number(confidence >= RELEVANCE_THRESHOLD)));
  return {
    method,
    "hit@1": over(answerable, (files, relevant) => Number(relevant.includes(files[0] ?? ""))),
    "recall@5": over(answerable, (files, relevant) => recallAt(5, files, relevant)),
    "nDCG@10": over(answerable, ndcg),
    evidence: mean(answerable.flatMap(({ evidence }) => evidence ?? [])),
    AUROC: auroc(confidences(answerable), confidences(absent)),
    misses: 1 - sure(answerable),
    "false alarms": sure(absent),
  };
}

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { keep: text, config: text, every: text },
});
const [set] = positionals;
if (!set) throw new Error("usage: node dist/bench/recall.js SET [--keep FOLDER] [--config JSON] [--every N]");

const env = benchHome({ collections: collectionsOf(set), ...JSON.parse(values.config ?? "{}") }, values.keep);
await withIndexes(loadSettings(env), async (indexes) => {
  await indexes.refresh();
  const ratings = readFeedback(set).map((rating) => ({ event: "feedback" as const, actor: "owner", ...rating }));
  await appendJournal(indexes.settings.paths, ratings);
  await indexes.refresh([]);
  await indexes.semantic.catchUp();
  for (const cluster of await indexes.clusterIndexes()) await cluster.catchUp();
  const questions = readQuestions(set).filter((_, nth) => nth % Number(values.every ?? 1) === 0);
  const answers = await answerAll(indexes, questions);
  console.log(table([...answers].map(([method, some]) => figuresOf(method, some))));
});
