// Times `remember` over HTTP. Usage: node dist/bench/remember.js [STORED] [SERVICE]
// With no service named, all five run, so the notes are being embedded meanwhile.
import { percentile, table } from "./support/figures.js";
import { freePort, milliseconds, post, quietService, start, stillroom, until } from "./support/processes.js";
import { benchHome } from "./support/set.js";

const stored = Number(process.argv[2] ?? 10_000);
const BATCH = 500;
const CALLS = 100;

const port = await freePort();
const server = start(stillroom(benchHome(quietService(port))), "serve", ...process.argv.slice(3));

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

async function spans(operation: string, inputs: readonly object[]): Promise<number[]> {
  const times: number[] = [];
  for (const input of inputs) times.push(await milliseconds(() => post(port, `/api/v1/${operation}`, input)));
  return times;
}

const some = (count: number, make: () => object): object[] => Array.from({ length: count }, make);
const batches = (count: number): object[] => some(count, () => ({ items: some(BATCH, () => nextMemory()) }));

await until(() => post(port, "/api/v1/status", {}).then(Boolean));
await spans("rememberMany", batches(Math.ceil(stored / BATCH)));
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
  const times = await spans(operation, inputs);
  const median = percentile(times, 0.5);
  rows.push({ call, "median ms": median, "p95 ms": percentile(times, 0.95), "a second": (size * 1000) / median });
}
console.log(`With ${stored} memories stored:\n\n${table(rows, 1)}`);
await server.stop();
