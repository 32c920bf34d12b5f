// Times the graph's share of indexing, and the operations around the verbs, on notes of 1 KB cut from a folder's text.
// Usage: node dist/bench/views.js FOLDER_OF_NOTES [COUNT] [HOME_TO_KEEP]
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Caller, OWNER } from "../access/caller.js";
import { Database } from "../indexers/database.js";
import { mentionsOf, statedEdgesOf } from "../indexers/graph/derive.js";
import { GRAPH_SCHEMA, putEntities } from "../indexers/graph/store.js";
import { openIndexes } from "../indexers/indexes.js";
import { type Operation, perform } from "../memory/operation.js";
import { VIEWS } from "../memory/views.js";
import { DAY_MS } from "../notes/dates.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { renderNote } from "../notes/frontmatter-edit.js";
import { loadSettings } from "../notes/settings/load.js";
import { percentile, table } from "./support/figures.js";
import { benchHome } from "./support/set.js";

const [folder, count = "10000", keep] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder of markdown notes.");
const settings = loadSettings(benchHome({}, keep));
const NOTE_CHARS = 1000;
const USERS = 50;
const BATCH = 250;

/** Processor time, which other work on the machine disturbs less than it does the clock. */
function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function writeNotes(source: string): void {
  const pieces = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => readFileSync(join(source, name), "utf8"))
    .flatMap((text) => text.slice(readFrontmatter(text).bodyStart).match(new RegExp(`[^]{${NOTE_CHARS}}`, "g")) ?? []);
  for (let nth = 0; nth < Number(count); nth++) {
    const user = `user${nth % USERS}`;
    const created = new Date(Date.now() - (nth / Number(count)) * 365 * DAY_MS).toISOString();
    const fields = { id: `n${nth}`, kind: "fact", project: `project${nth % 7}`, scope: { user }, created };
    mkdirSync(join(settings.paths.notes, user), { recursive: true });
    writeFileSync(join(settings.paths.notes, user, `${nth}.md`), renderNote(fields, pieces[nth % pieces.length] ?? ""));
  }
}

if (!existsSync(settings.paths.notes)) writeNotes(folder);
const indexes = openIndexes(settings);
await indexes.refresh();

const scratch = new Database(settings.paths.index, "scratch", String(process.pid), GRAPH_SCHEMA);
scratch.removeSiblings();
let [spentMs, derivingMs] = [0, 0];
for (let first = 1; first <= Number(count); first += BATCH) {
  const batch = Array.from({ length: BATCH }, (_, nth) => indexes.metadata.byRow(first + nth) ?? [])
    .flat()
    .map((record) => ({ record, passages: indexes.metadata.sections(record.row).flatMap(({ passages }) => passages) }));
  const start = cpuMs();
  scratch.write(() => {
    for (const reading of batch) putEntities(scratch, reading.record.row, reading);
  });
  const stored = cpuMs();
  for (const { record, passages } of batch) mentionsOf(record, passages, statedEdgesOf(record));
  spentMs += stored - start;
  derivingMs += cpuMs() - stored;
}
const mentions = (scratch.value<number>("SELECT count(*) FROM mentions") ?? 0) / Number(count);
console.log(`deriving and storing: ${(spentMs / Number(count)).toFixed(3)} ms a note, ${mentions.toFixed(1)} entities`);
console.log(`deriving alone: ${(derivingMs / Number(count)).toFixed(3)} ms a note`);

const requests: [keyof typeof VIEWS, object][] = [
  ["overview", {}],
  ["resume", { project: "project1" }],
  ["timeline", {}],
  ["note", { id: "n1" }],
  ["health", {}],
  ["entities", {}],
  ["entities", { query: "ser" }],
  ["graph", { entity: "project1" }],
  ["export", {}],
  ["graphSize", {}],
];
const token: Caller = { ...OWNER, scope: { user: "user1" }, seesUnscoped: false };
const rows: Record<string, string | number>[] = [];
for (const [name, input] of requests) {
  const row: Record<string, string | number> = { operation: `${name} ${JSON.stringify(input)}` };
  for (const [label, caller] of Object.entries({ owner: OWNER, token })) {
    const spans: number[] = [];
    while (spans.length < 4) {
      const start = cpuMs();
      await perform(VIEWS[name] as Operation, { indexes, caller }, input);
      spans.push(cpuMs() - start);
    }
    Object.assign(row, { [`${label}, first`]: spans[0], [`${label}, median`]: percentile(spans.slice(1), 0.5) });
  }
  rows.push(row);
}
console.log(table(rows, 0));
await indexes.close();
