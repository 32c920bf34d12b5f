// usage: node dist/bench/first-run.js HISTORIES [OTHER_MAIN_JS] [--rounds N] [--every N]
// Times the digests and keyword index of real histories, then the embedding of every Nth digest, beside another build.
// ONNX Runtime is timed too, if `stillroom install onnx` has been run.
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { addOnUrl } from "../models/add-ons.js";
import { resolvePaths } from "../notes/paths.js";
import { BIN } from "../services/install.js";
import { percentile, table } from "./support/figures.js";
import { type Cost, costOf, type Program } from "./support/processes.js";
import { benchHome } from "./support/set.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "3" }, every: { type: "string", default: "8" } },
});
const [set, other] = positionals;
if (!set) throw new Error("usage: node dist/bench/first-run.js HISTORIES [OTHER_MAIN_JS] [--rounds N] [--every N]");

const builds = [
  ...(other ? [{ name: "The other build", script: resolve(other) }] : []),
  { name: "This build", script: BIN },
];
const inNewHome = (script: string, config: object = {}): Program => ({
  argv: [process.execPath, script],
  env: benchHome(config),
});

const backfills = builds.map((build) => ({ ...build, costs: [] as Cost[], digests: "" }));
for (let round = 0; round < Number(values.rounds); round++) {
  for (const backfill of backfills) {
    const program = inNewHome(backfill.script);
    const { home, digests } = resolvePaths(program.env);
    cpSync(join(set, "home"), home, { recursive: true, preserveTimestamps: true });
    // The job leaves the keyword index current.
    backfill.costs.push(await costOf(program, "run", "digest"));
    backfill.digests = digests;
  }
}
const median = (costs: Cost[], key: "seconds" | "cpuSeconds"): number =>
  percentile(
    costs.map((cost) => cost[key]),
    0.5,
  );
const backfillRows = backfills.map(({ name, costs }) => ({
  "Digest and keyword index": name,
  Seconds: median(costs, "seconds"),
  "CPU seconds": median(costs, "cpuSeconds"),
}));
console.log(`${table(backfillRows, 2)}\n`);

const digests = backfills.at(-1)?.digests ?? "";
const sample = readdirSync(digests, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .sort()
  .filter((_, nth) => nth % Number(values.every) === 0);
const hasOnnx = addOnUrl(resolvePaths(process.env), "onnx") !== undefined;
const engines = [
  ...builds.map((build) => ({ ...build, config: {} })),
  ...(hasOnnx ? [{ name: "This build, ONNX", script: BIN, config: { embedding: { engine: "onnx" } } }] : []),
];
const embeddingRows = [];
for (const { name, script, config } of engines) {
  const program = inNewHome(script, config);
  const { notes } = resolvePaths(program.env);
  mkdirSync(notes, { recursive: true });
  for (const file of sample) cpSync(join(digests, file), join(notes, basename(file)));
  await costOf(program, "index", "--no-embed");
  const { seconds, cpuSeconds, output } = await costOf(program, "index", "--json");
  const { embedded } = JSON.parse(output);
  embeddingRows.push({
    "Embedding, with its start": name,
    Passages: String(embedded),
    "A second": embedded / seconds,
    "A CPU second": embedded / cpuSeconds,
  });
}
console.log(table(embeddingRows, 1));
