// usage: node dist/bench/scale.js SET [--minutes N] [--keep FOLDER]
// What grows with the number of notes. With --minutes, then 16 clients search while one writes 20 notes a second.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Status } from "../memory/status.js";
import { resolvePaths } from "../notes/paths.js";
import { makeFolder } from "../notes/write.js";
import type { SearchResult } from "../recall/search.js";
import { percentile } from "./support/figures.js";
import { applyLoad } from "./support/load.js";
import {
  freePort,
  latencies,
  milliseconds,
  post,
  quietService,
  seconds,
  start,
  stillroom,
  until,
} from "./support/processes.js";
import { benchHome, collectionsOf, readQuestions } from "./support/set.js";
import { addStandInVectors } from "./support/stand-in-vectors.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: "string" }, keep: { type: "string" } },
});
const [set] = positionals;
if (!set) throw new Error("usage: node dist/bench/scale.js SET [--minutes N] [--keep FOLDER]");

const report = (measure: string, ...figures: number[]): void =>
  console.log(`| ${measure} | ${figures.map((figure) => figure.toFixed(1)).join("; ")} |`);
const spread = (times: number[]): number[] => [percentile(times, 0.5), percentile(times, 0.95)];
const port = await freePort();
const program = stillroom(benchHome({ collections: collectionsOf(set), ...quietService(port) }, values.keep));
const { notes } = resolvePaths(program.env);
const all = readQuestions(set).map(({ question }) => question);
const questions = (nth: number): string[] => all.filter((_, place) => place % 9 === nth);
const ask = (query: string, more: object = {}): Promise<SearchResult> =>
  post(port, "/api/v1/search", { query, ...more });
const saved = async (word: string, mode: string): Promise<void> => {
  const path = join(notes, `${word}.md`);
  await writeFile(path, `The password of the day is ${word}.`);
  await until(async () =>
    (await ask(`The password of the day is ${word}`, { mode, collections: ["memory"] })).hits.some(
      (hit) => hit.path === path,
    ),
  );
};

await makeFolder(notes);
report("First keyword index, s", await seconds(program, "index", "--no-embed"));
await addStandInVectors(program.env);

const server = start(program, "serve");
report(
  "From starting `serve` to a hybrid answer, ms",
  await milliseconds(() => until(async () => (await ask("first question")).hits.length > 0)),
);
report("A note saved just then is found, ms", await milliseconds(() => saved(`first${Date.now()}`, "keyword")));
await until(async () => (await ask("loaded")).degraded.length === 0);
await latencies(questions(0), ask);
report("Hybrid search, median; 95th percentile, ms", ...spread(await latencies(questions(1), ask)));
report("Keyword search, ms", ...spread(await latencies(questions(2), (query) => ask(query, { mode: "keyword" }))));
report(
  "Hybrid search with a filter, ms",
  ...spread(await latencies(questions(3), (query) => ask(query, { project: "shop" }))),
);
report(
  "The dashboard's overview and status, ms",
  ...spread(
    await latencies(
      ["overview", "status"].flatMap((name) => Array(5).fill(name)),
      (name) => post(port, `/api/v1/${name}`, {}),
    ),
  ),
);

for (const mode of ["keyword", "semantic"]) {
  const words = Array.from({ length: 9 }, (_, nth) => `${mode}${Date.now()}x${nth}`);
  report(`A saved note is found by ${mode} search, ms`, ...spread(await latencies(words, (word) => saved(word, mode))));
}
report("Memory, MB", server.usage().memory);

if (values.minutes) {
  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(server.usage().memory), 60_000);
  const load = { clients: 16, writesPerSecond: 20, seconds: Number(values.minutes) * 60 };
  const { searchMs, writes, errors } = await applyLoad(port, all, load);
  const { indexes } = await post<Status>(port, "/api/v1/status", {});
  clearInterval(sampler);
  report("Under load: searches; writes; errors", searchMs.length, writes, errors.length);
  report("Under load: notes left to embed", indexes.find(({ name }) => name === "semantic")?.lag ?? Number.NaN);
  report("Under load: search, ms", ...spread(searchMs));
  report("Under load: memory at each minute, MB", ...memory);
  for (const error of new Set(errors)) console.error(error);
}
await server.stop();
