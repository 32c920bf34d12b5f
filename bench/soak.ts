// Writers, jobs and queries together in a temporary HOME, killed at random. Usage: node dist/bench/soak.js [KILLS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { loadSettings } from "../notes/settings/load.js";
import { check } from "./soak/check.js";
import type { Acknowledged, Report } from "./soak/worker.js";

/** Each is killed at a random time up to this long after it has started work. */
const WORKERS = [
  { role: "writer", lifeMs: 1500 },
  { role: "writer", lifeMs: 1500 },
  { role: "jobs", lifeMs: 3000 },
  { role: "query", lifeMs: 6000 },
];

const kills = Number(process.argv[2] ?? 500);
const env = { HOME: mkdtempSync(join(tmpdir(), "stillroom-soak-")) };
const writes: Acknowledged[] = [];
const faults: string[] = [];
const counts: Record<string, number> = {};
let started = 0;

async function liveAndDie(role: string, lifeMs: number): Promise<void> {
  const script = fileURLToPath(new URL("soak/worker.js", import.meta.url));
  const child = spawn(process.execPath, [script, role, `w${++started}`], { env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const count = (what: string): void => void Object.assign(counts, { [what]: (counts[what] ?? 0) + 1 });
  for await (const line of createInterface({ input: child.stdout })) {
    const report: Report = JSON.parse(line);
    if ("failed" in report) faults.push(report.failed);
    else if (report.done === "start") setTimeout(() => child.kill("SIGKILL"), Math.random() * lifeMs);
    else count(report.done);
    if ("writes" in report) writes.push(...(report.writes ?? []));
  }
  const [, signal] = await closed;
  if (signal === "SIGKILL") count(`${role} killed`);
  else faults.push(`a ${role} process failed`);
}

const start = Date.now();
await Promise.all(
  WORKERS.map(async ({ role, lifeMs }) => {
    while (started < kills) await liveAndDie(role, lifeMs);
  }),
);
console.log(`${kills} kills in ${Math.round((Date.now() - start) / 1000)} s:`, counts);
faults.push(...(await check(loadSettings(env), writes)));
console.log([...faults, `${writes.length} acknowledged writes, ${faults.length} faults`].join("\n"));
if (faults.length === 0) rmSync(env.HOME, { recursive: true });
else console.log(`The evidence is in ${env.HOME}`);
process.exitCode = faults.length > 0 ? 1 : 0;
