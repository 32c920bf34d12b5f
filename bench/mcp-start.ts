// usage: node dist/bench/mcp-start.js [OTHER_MAIN_JS] [--runs N]
// Times `stillroom mcp` from the start of its process to each answer, beside a bare Node and another build.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { BIN } from "../services/install.js";
import { percentile, table } from "./support/figures.js";
import { benchHome } from "./support/set.js";

const clientInfo = { name: "bench", version: "1" };
const REQUESTS = [
  { method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
  { method: "tools/list" },
  { method: "tools/call", params: { name: "resume", arguments: {} } },
];
/** Answers each line at once, so that it is timed just as the servers are. */
const BARE_NODE = ["-e", "process.stdin.on('data', () => console.log('{}'))"];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { runs: { type: "string" } } });
const env = benchHome({});

/** The milliseconds until each request was answered. */
async function session(args: string[]): Promise<number[]> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { env, cwd: env.HOME, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const spans: number[] = [];
  for (const [id, request] of REQUESTS.entries()) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);
    if ((await replies.next()).done) throw new Error(`${args.join(" ")} did not answer ${request.method}.`);
    spans.push(performance.now() - start);
  }
  child.kill();
  await once(child, "exit");
  return spans;
}

const programs = [
  { name: "Node alone", args: BARE_NODE },
  { name: "this build", args: [BIN, "mcp"] },
  ...positionals.map((main) => ({ name: main, args: [main, "mcp"] })),
].map((program) => ({ ...program, runs: [] as number[][] }));
// In turns, so that a busy moment slows all alike.
for (let run = 0; run < Number(values.runs ?? 15); run++) {
  for (const { args, runs } of programs) runs.push(await session(args));
}
const rows = programs.map(({ name, runs }) => {
  const median = (nth: number): number =>
    percentile(
      runs.map((spans) => spans[nth] ?? 0),
      0.5,
    );
  return { Program: name, "initialize, ms": median(0), "tools/list, ms": median(1), "First call, ms": median(2) };
});
console.log(table(rows, 0));
