// usage: node dist/bench/speed.js SMALL_SET LARGE_SET QMD_FOLDER
// Times Stillroom and qmd in turn, on the same notes and the same GGUF file. docs/benchmarks.md has the set-up.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { resolvePaths } from "../notes/paths.js";
import { STOP_WORDS } from "../notes/stop-words.js";
import { writeDurably } from "../notes/write.js";
import type { SearchResult } from "../recall/search.js";
import { percentile, table } from "./support/figures.js";
import { freePort, latencies, post, quietService, seconds, start, stillroom, until } from "./support/processes.js";
import { copyVectors, qmd } from "./support/qmd.js";
import { benchHome, collectionsOf, readQuestions } from "./support/set.js";
import { addStandInVectors } from "./support/stand-in-vectors.js";

const REPEATS = 15;
const IDLE_SECONDS = 60;
const BACKLOG_NOTES = 400;

const [small, large, qmdFolder] = process.argv.slice(2);
if (!small || !large || !qmdFolder) throw new Error("usage: node dist/bench/speed.js SMALL_SET LARGE_SET QMD_FOLDER");

const rows: Record<string, string | number>[] = [];
function report(measure: string, ours: number, theirs = Number.NaN): void {
  rows.push({ measure, Stillroom: ours, qmd: theirs, "times faster": theirs / ours });
  console.error(rows.at(-1));
}
const median = (times: number[]): number => percentile(times, 0.5);
const all = readQuestions(large).map(({ question }) => question);
/** Each measure has questions of its own, so that no cache answers for it. */
const questions = (nth: number, count: number): string[] => all.filter((_, place) => place % 9 === nth).slice(0, count);
/** qmd needs every word to occur, and takes a minus for an operator. */
const bare = (question: string): string =>
  (question.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word.toLowerCase())).join(" ") || "the";

const oursSmall = stillroom(benchHome({ collections: collectionsOf(small) }));
await seconds(oursSmall, "index", "--no-embed");
const embedding = await seconds(oursSmall, "index");
const theirsSmall = qmd(qmdFolder, small);
await seconds(theirsSmall, "update");
report("Embedding the small set, s", embedding, await seconds(theirsSmall, "embed"));

const [port, theirPort] = [await freePort(), await freePort()];
const ours = stillroom(benchHome({ collections: collectionsOf(large), ...quietService(port) }));
const theirs = qmd(qmdFolder, large);
// Neither should be the one that waits for the disk.
for (const entry of readdirSync(join(large, "notes"), { recursive: true, withFileTypes: true })) {
  if (entry.isFile()) readFileSync(join(entry.parentPath, entry.name));
}
report("First keyword index, s", await seconds(ours, "index", "--no-embed"), await seconds(theirs, "update"));
const [ourRepeats, theirRepeats]: [number[], number[]] = [[], []];
// In turn, so that a slow spell of the machine costs both alike.
while (ourRepeats.length < REPEATS) {
  ourRepeats.push(await seconds(ours, "index", "--no-embed"));
  theirRepeats.push(await seconds(theirs, "update"));
}
report("A run with nothing changed, ms", median(ourRepeats) * 1000, median(theirRepeats) * 1000);
await addStandInVectors(ours.env);
copyVectors(qmdFolder, theirsSmall, theirs);

const askTheirs =
  (...types: string[]) =>
  (question: string): Promise<{ results: unknown[] }> =>
    post(theirPort, "/query", { searches: types.map((type) => ({ type, query: bare(question) })), rerank: false });
const theirServer = start(theirs, "mcp", "--http", "--port", String(theirPort));
await until(async () => (await askTheirs("vec")("first question")).results.length > 0);
await latencies(questions(0, 20), askTheirs("lex", "vec"));
const theirHybrid = await latencies(questions(1, 100), askTheirs("lex", "vec"));
const theirKeyword = await latencies(questions(2, 200), askTheirs("lex"));
const theirCommand = await latencies(questions(3, 7), (question) =>
  seconds(theirs, "query", "--no-rerank", `lex: ${bare(question)}\nvec: ${bare(question)}`),
);
await theirServer.stop();

const ask =
  (mode: string) =>
  (query: string): Promise<SearchResult> =>
    post(port, "/api/v1/search", { query, mode });
const server = start(ours, "serve");
await until(async () => (await ask("hybrid")("first question")).degraded.length === 0);
await latencies(questions(0, 200), ask("hybrid"));
const hybrid = await latencies(questions(1, 100), ask("hybrid"));
report("Hybrid search over HTTP, median ms", median(hybrid), median(theirHybrid));
report(
  "Keyword search over HTTP, median ms",
  median(await latencies(questions(2, 200), ask("keyword"))),
  median(theirKeyword),
);
const command = await latencies(questions(3, 7), (question) => seconds(ours, "search", "--", question));
report("Hybrid search from the command line, median ms", median(command), median(theirCommand));

const busy = server.usage();
await sleep(IDLE_SECONDS * 1000);
report("Idle, % of a core", ((server.usage().cpuSeconds - busy.cpuSeconds) / IDLE_SECONDS) * 100);
report("Idle, MB", server.usage().memory);

for (let nth = 0; nth < BACKLOG_NOTES; nth++) {
  await writeDurably(join(resolvePaths(ours.env).notes, `${nth}.md`), all.slice(nth, nth + 15).join(". "));
}
await until(async () => (await ask("hybrid")("is there a backlog")).degraded.length > 0);
await sleep(2000);
const behind = await latencies(questions(4, 100), ask("hybrid"));
if ((await ask("hybrid")("is there still a backlog")).degraded.length === 0) throw new Error("The backlog ran out.");
report("Hybrid search, 95th percentile ms", percentile(hybrid, 0.95), percentile(theirHybrid, 0.95));
report("The same while a backlog is embedded", percentile(behind, 0.95));
await until(async () => (await ask("hybrid")("has the backlog gone")).degraded.length === 0);
await sleep(20_000);
report("Idle after the backlog, MB", server.usage().memory);
await server.stop();
console.log(table(rows, 1));
