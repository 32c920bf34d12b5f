// usage: node dist/bench/idle.js SET [OTHER_MAIN_JS] [--keep HOME]
// Times `index` and `run all` when nothing has changed. The notes lie among the distilled ones, where the jobs look at
// every one and the archive mirrors it.
import { cpSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { resolvePaths } from "../notes/paths.js";
import { BIN } from "../services/install.js";
import { percentile, table } from "./support/figures.js";
import { type Cost, costOf, type Program } from "./support/processes.js";
import { benchHome } from "./support/set.js";

const ROUNDS = 5;
const COMMANDS = [["index"], ["run", "all"]];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: "string" } } });
const [set, other] = positionals;
if (!set) throw new Error("usage: node dist/bench/idle.js SET [OTHER_MAIN_JS] [--keep HOME]");

const cases: { build: string; program: Program; command: string[]; costs: Cost[] }[] = [];
for (const [build, script] of Object.entries({ this: BIN, ...(other && { other: resolve(other) }) })) {
  const program: Program = {
    argv: [process.execPath, script],
    env: benchHome({}, build === "this" ? values.keep : undefined),
  };
  const { distilled } = resolvePaths(program.env);
  if (!existsSync(distilled)) cpSync(join(set, "notes"), distilled, { recursive: true });
  // A note that was written a moment before the first run is read again by the second.
  for (let nth = 0; nth < 2; nth++) await costOf(program, "run", "all", "--no-embed");
  cases.push(...COMMANDS.map((command) => ({ build, program, command, costs: [] })));
}

for (let round = 0; round < ROUNDS; round++)
  for (const { program, command, costs } of cases) costs.push(await costOf(program, ...command, "--no-embed"));

const rows = cases.map(({ build, command, costs }) => ({
  Command: command.join(" "),
  Build: build,
  "Median, s": percentile(
    costs.map(({ seconds }) => seconds),
    0.5,
  ),
  "CPU s": percentile(
    costs.map(({ cpuSeconds }) => cpuSeconds),
    0.5,
  ),
}));
console.log(table(rows, 2));
