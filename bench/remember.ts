// Times `remember` over HTTP. Usage: node dist/bench/remember.js [STORED] [SERVICE]
// With no service named, all five run, so the notes are being embedded meanwhile.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { resolvePaths } from "../notes/paths.js";
import { callRemote, type Remote } from "../notes/remote.js";
import { writeDurably } from "../notes/write.js";
import { findRemote } from "../services/remote.js";
import { percentile, table } from "./support/figures.js";

const stored = Number(process.argv[2] ?? 10_000);
const BATCH = 500;
const CALLS = 100;

const home = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
const env = { HOME: home, STILLROOM_MODELS: process.env.STILLROOM_MODELS };
const ports = { metadata: 0, fulltext: 0, semantic: 0, memory: 0 };
const schedule = { digest: false, promote: false, distil: false, expire: false, archive: false };
await writeDurably(resolvePaths(env).config, JSON.stringify({ ports, schedule }));
const main = fileURLToPath(new URL("../services/cli/main.js", import.meta.url));
const server = spawn(process.execPath, [main, "serve", ...process.argv.slice(3)], { env, stdio: "ignore" });

const WORDS = "deploy backup invoice garden kiln cluster review budget train recipe meeting router".split(" ");
let made = 0;

function nextMemory(isKeyed = true): object {
  const n = made++;
  const words = Array.from(
    { length: 10 },
    (_, place) => `${WORDS[(n + place * place) % WORDS.length]}${(n * place) % 97}`,
  );
  const details = {
    user: `user-${n % 20}`,
    tags: [WORDS[n % WORDS.length]],
    externalId: isKeyed ? `key-${n}` : undefined,
  };
  return { text: `Memory ${n} says that ${words.join(" ")}.`, ...details };
}

async function spans(remote: Remote, operation: string, inputs: readonly object[]): Promise<number[]> {
  const times: number[] = [];
  for (const input of inputs) {
    const start = performance.now();
    await callRemote(remote, operation, input, 60_000);
    times.push(performance.now() - start);
  }
  return times;
}

const some = (count: number, make: () => object): object[] => Array.from({ length: count }, make);
const batches = (count: number): object[] => some(count, () => ({ items: some(BATCH, () => nextMemory()) }));

try {
  let remote = findRemote(env);
  for (; !remote; remote = findRemote(env)) {
    if (server.exitCode !== null) throw new Error("stillroom serve did not start.");
    await sleep(100);
  }
  await spans(remote, "rememberMany", batches(Math.ceil(stored / BATCH)));
  const keyed = some(CALLS, () => nextMemory());
  const cases: [name: string, operation: string, size: number, inputs: object[]][] = [
    ["new", "remember", 1, some(CALLS, () => nextMemory(false))],
    ["new, with externalId", "remember", 1, keyed],
    ["retry", "remember", 1, keyed],
    ["update in place", "remember", 1, keyed.map((memory, nth) => ({ ...memory, text: `Now it says ${nth}.` }))],
    [`batch of ${BATCH}`, "rememberMany", BATCH, batches(3)],
  ];
  const rows: Record<string, string | number>[] = [];
  for (const [call, operation, size, inputs] of cases) {
    const times = await spans(remote, operation, inputs);
    const median = percentile(times, 0.5);
    rows.push({ call, "median ms": median, "p95 ms": percentile(times, 0.95), "a second": (size * 1000) / median });
  }
  console.log(`With ${stored} memories stored:\n\n${table(rows, 1)}`);
} finally {
  if (server.kill()) await once(server, "exit");
  rmSync(home, { recursive: true, force: true });
}
