// Kills Stillroom in the middle of its work, again and again, and checks that nothing acknowledged was lost.
// Usage: node dist/bench/soak.js [KILLS] [SEED]. Parts run with different seeds add up. It needs Linux and `cc`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadSettings } from "../notes/settings/load.js";
import { check } from "./soak/check.js";
import { compileFork, startLauncher } from "./soak/launcher.js";
import { Ledger } from "./soak/ledger.js";

/** Each round has a new HOME and ends with a check, so that neither grows with the length of the soak. */
const ROUND_KILLS = 100;

const [kills = 500, seed = 1] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), "stillroom-soak-"));
const addon = compileFork(folder);
const launchers = { edits: startLauncher(addon, join(folder, "a")), jobs: startLauncher(addon, join(folder, "b")) };
const killedIn: Record<string, number> = {};
const acknowledged: Record<string, number> = {};
const faults: string[] = [];

function count(tally: Record<string, number>, name: string): void {
  tally[name] = (tally[name] ?? 0) + 1;
}

/** Two processes at a time: one edits memories, and one runs the jobs. */
async function round(number: number, size: number): Promise<void> {
  const env = { HOME: join(folder, `round-${number}`) };
  const ledger = new Ledger(`${seed} ${number}`);
  const found: string[] = [];
  let started = 0;
  async function lane(name: "edits" | "jobs", share: number): Promise<void> {
    for (let lives = 0; started < size && lives < size * share; lives++) {
      started++;
      const life = ledger.planLife(name);
      const { replies, fault } = await launchers[name].live(env.HOME, life);
      ledger.record(life, replies);
      for (const task of life.tasks.slice(0, replies.length)) count(acknowledged, task.kind);
      if (fault) found.push(fault);
      else count(killedIn, life.tasks[replies.length]?.kind ?? "nothing");
    }
  }
  await Promise.all([lane("edits", 0.7), lane("jobs", 0.3)]);
  found.push(...(await check(loadSettings(env), ledger)));
  for (const fault of found) console.log(`round ${number}: ${fault}`);
  faults.push(...found);
  if (found.length === 0) rmSync(env.HOME, { recursive: true });
}

for (let done = 0; done < kills; done += ROUND_KILLS) {
  const size = Math.min(ROUND_KILLS, kills - done);
  await round(done / ROUND_KILLS, size);
  // After every round, so that a soak that is stopped has still said what it checked.
  console.log(JSON.stringify({ kills: done + size, seed, faults: faults.length, killedIn, acknowledged }));
}
for (const launcher of Object.values(launchers)) await launcher.stop();
if (faults.length === 0) rmSync(folder, { recursive: true });
else console.log(`The evidence is in ${folder}`);
process.exitCode = faults.length > 0 ? 1 : 0;
