// The peak memory of each of the archive's commands, and of `import`. Usage: node dist/bench/archive-memory.js [NOTES]
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BIN } from "../notes/command.js";
import { resolvePaths } from "../notes/paths.js";

const SAY_PEAK = `process.on("exit", () => console.error("peak " + process.resourceUsage().maxRSS))`;

const notes = Number(process.argv[2] ?? 100_000);
const folder = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
const [typed, imported, exportFile] = [join(folder, "typed"), join(folder, "imported"), join(folder, "export.jsonl")];

function measure(label: string, home: string, ...args: string[]): void {
  const argv = ["--import", `data:text/javascript,${encodeURIComponent(SAY_PEAK)}`, BIN, ...args];
  const { status, stderr } = spawnSync(process.execPath, argv, { env: { HOME: home }, encoding: "utf8" });
  if (status !== 0) throw new Error(`${label} failed: ${stderr}`);
  console.log(`${label}: ${Math.round(Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024)} MB`);
}

for (let nth = 0; nth < notes; nth++) {
  const path = `area-${nth % 200}/firing-number-${nth}.md`;
  const text = `# Firing ${nth}\n\n${`Kiln ${nth % 97} held its heat for ${nth % 13} hours, and the glaze ran. `.repeat(8)}\n`;
  const target = join(resolvePaths({ HOME: typed }).notes, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text);
  appendFileSync(exportFile, `${JSON.stringify({ type: "note", folder: "working", path, text })}\n`);
}

measure("first run", typed, "run", "archive");
measure("run with nothing to do", typed, "run", "archive");
measure("verify", typed, "archive", "verify");
measure("restore", typed, "archive", "restore", "--to", join(folder, "restored"));
measure("import", imported, "import", exportFile);
measure("run after the import", imported, "run", "archive");
measure("purge", imported, "archive", "purge", "firing-number-1", "--earlier", "--yes");
rmSync(folder, { recursive: true });
