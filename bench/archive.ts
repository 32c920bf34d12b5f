// Times the archive on a copy of a folder of notes. Usage: node dist/bench/archive.js FOLDER_OF_NOTES
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyChanges, type Change } from "../archive/editor.js";
import { archiveHealth } from "../archive/health.js";
import { archive } from "../archive/job.js";
import { verifyArchive } from "../archive/verify.js";
import { searchArchived } from "../memory/archive/search.js";
import { loadSettings } from "../notes/settings/load.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder of markdown notes.");
const home = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
const settings = loadSettings({ HOME: home });
cpSync(folder, settings.paths.notes, { recursive: true });

async function time(label: string, action: () => Promise<unknown>, times = 1): Promise<void> {
  const spans: number[] = [];
  while (spans.length < times) {
    const start = performance.now();
    await action();
    spans.push(performance.now() - start);
  }
  console.log(`${label}: ${spans.sort((a, b) => a - b)[Math.floor(times / 2)]?.toFixed(1)} ms`);
}

let written = 0;
function write(count: number): Promise<unknown> {
  const next = (): Change => {
    written++;
    return { path: join(settings.paths.notes, `new/${written}.md`), before: null, content: `Note ${written}` };
  };
  return applyChanges(settings, Array.from({ length: count }, next), { actor: "bench" });
}
const run = (): Promise<unknown> => archive(settings, { id: "bench", now: new Date(), dryRun: false, explain() {} });

await time("first run", run);
await time("run with nothing to do", run, 3);
await time("one new note", () => write(1), 101);
await time("500 new notes", () => write(500), 3);
await time("run after those", run);
await time("health", () => archiveHealth(settings), 3);
await time("archived search", () => searchArchived(settings, "backup"), 3);
await time("verify", () => verifyArchive(settings));
console.log(`peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
rmSync(home, { recursive: true });
