// Times the embedder that settings name. Usage: node dist/bench/embedder.js FOLDER_OF_NOTES
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openEmbedder } from "../models/embedder.js";
import { loadSettings } from "../notes/settings/load.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder of markdown notes.");
const notes = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .sort()
  .slice(0, 200)
  .map((name) => readFileSync(join(folder, name), "utf8"));
const passages = notes.map((note, i) => note.slice(-300 - ((i * 97) % 700)));
const queries = passages.slice(0, 100).map((text) => (text.match(/\b[a-z]+\b/g) ?? []).slice(-8).join(" "));

const megabytes = (): number => Math.round(process.memoryUsage.rss() / 2 ** 20);
const before = megabytes();
let start = performance.now();
const embedder = await openEmbedder(loadSettings(process.env));
console.log(`open: ${Math.round(performance.now() - start)} ms, ${megabytes() - before} MB`);

async function timeQueries(pauseMs: number): Promise<string> {
  const times: number[] = [];
  for (const query of queries) {
    await sleep(pauseMs);
    const asked = performance.now();
    await embedder.embedQuery(query);
    times.push(performance.now() - asked);
  }
  times.sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.95].map((share) => times[Math.floor(times.length * share)]?.toFixed(1));
  return `median ${median} ms, 95th percentile ${slow} ms`;
}

start = performance.now();
await embedder.embedPassages(passages);
const seconds = (performance.now() - start) / 1000;
const meanChars = Math.round(passages.join("").length / passages.length);
console.log(`passages of ${meanChars} characters: ${(passages.length / seconds).toFixed(1)} a second`);

for (const pauseMs of [0, 100]) {
  console.log(`queries ${pauseMs} ms apart: ${await timeQueries(pauseMs)}`);
  const stop = new AbortController();
  const backlog = embedder.embedPassages(Array(2).fill(passages).flat(), stop.signal).catch(() => {});
  console.log(`  with a backlog: ${await timeQueries(pauseMs)}`);
  stop.abort();
  await backlog;
}

await sleep(11_000);
const cpu = process.cpuUsage();
await sleep(5000);
const { user, system } = process.cpuUsage(cpu);
console.log(`idle: ${megabytes() - before} MB, ${((user + system) / 50_000).toFixed(2)}% of a core`);
await embedder.close();
