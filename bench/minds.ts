// node dist/bench/minds.js [--held-out]
// Counts the changes of mind and look-alikes that get their later words, and the short memories that are marked outdated.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Indexes, withIndexes } from "../indexers/indexes.js";
import { renderNote } from "../notes/frontmatter-edit.js";
import { quietRun } from "../notes/run.js";
import { loadSettings } from "../notes/settings/load.js";
import { promote } from "../promoters/promote/job.js";
import { DEVELOPMENT } from "./minds/cases.js";
import { HELD_OUT } from "./minds/held-out.js";
import { makePairs } from "./minds/memories.js";
import { isQuoted, stage } from "./minds/stage.js";
import { table } from "./support/figures.js";
import { benchHome } from "./support/set.js";

const { values } = parseArgs({ options: { "held-out": { type: "boolean" } } });
const cases = values["held-out"] ? HELD_OUT : DEVELOPMENT;

async function countMarked(
  indexes: Indexes,
  pairs: readonly { older: string; newer: string }[],
  project: string,
): Promise<number> {
  const folder = join(indexes.settings.paths.notes, project);
  mkdirSync(folder, { recursive: true });
  for (const [n, { older, newer }] of pairs.entries()) {
    writeFileSync(join(folder, `${n}-older.md`), renderNote({ project, created: "2026-01-05" }, older));
    writeFileSync(join(folder, `${n}-newer.md`), renderNote({ project, created: "2026-02-05" }, newer));
  }
  await indexes.refresh();
  await promote(indexes, quietRun("promote"));
  return indexes.metadata.list({ where: `project:${project}` }).filter(({ standing }) => standing.outdatedBy).length;
}

await withIndexes(loadSettings(benchHome({})), async (indexes) => {
  const rows: Record<string, string | number>[] = [];
  for (const set of ["changes", "lookAlikes"] as const) {
    const staged = cases[set].map((one, n) => stage(indexes, one, `${set}-${n}`, `${set}-${n}`));
    await indexes.refresh();
    const quoted = staged.filter((one) => isQuoted(indexes, one)).length;
    const asNotes = staged.map(({ held, later }) => ({ older: held, newer: later }));
    rows.push({ set, pairs: staged.length, quoted, marked: await countMarked(indexes, asNotes, set) });
  }
  for (const [set, isChange] of [
    ["changed-memories", true],
    ["look-alike-memories", false],
  ] as const) {
    const pairs = makePairs().filter((pair) => pair.isChange === isChange);
    rows.push({ set, pairs: pairs.length, quoted: Number.NaN, marked: await countMarked(indexes, pairs, set) });
  }
  console.log(table(rows, 0));
});
