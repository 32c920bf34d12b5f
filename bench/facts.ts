// node dist/bench/facts.js [NOTES]
// Times promote and distil over made-up working notes, of which one in a hundred gives an earlier one a new value.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withIndexes } from "../indexers/indexes.js";
import { addDays } from "../notes/dates.js";
import { loadSettings } from "../notes/settings/load.js";
import { distil } from "../promoters/distil/job.js";
import { promote } from "../promoters/promote/job.js";
import { table } from "./support/figures.js";
import { benchHome } from "./support/set.js";

const count = Number(process.argv[2] ?? 20_000);
const settings = loadSettings(benchHome({}));

function write(n: number, service: number): string {
  const folder = join(settings.paths.notes, String(n % 100));
  const frontmatter = `project: project-${service % 50}\ncreated: ${addDays("2020-01-01", Math.floor(n / 50))}`;
  const path = join(folder, `${n}.md`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `---\n${frontmatter}\n---\nThe service svc${service} listens on port ${n}.\n`);
  return path;
}

for (let n = 0; n < count; n++) write(n, n % 100 === 99 ? n - 90 : n);
await withIndexes(settings, async (indexes) => {
  const rows: Record<string, string | number>[] = [];
  const time = async (label: string): Promise<void> => {
    const run = { id: label, now: new Date("2100-01-01"), dryRun: false, explain: (): void => {} };
    const start = performance.now();
    const { counts } = await promote(indexes, run);
    const middle = performance.now();
    const pages = (await distil(indexes, run)).counts.written;
    const ms = { "promote ms": middle - start, "distil ms": performance.now() - middle };
    rows.push({ [`${count} notes`]: label, ...ms, outdated: `${counts.outdated}`, pages: `${pages}` });
  };
  await indexes.refresh();
  await time("first run");
  await time("nothing new");
  await indexes.refresh([write(count + 100, 1)]);
  await time("one new note");
  console.log(table(rows, 0));
});
