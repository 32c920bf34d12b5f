// Times each hook as an agent meets it, on real histories and their prompts, beside a bare Node and another build.
// Usage: node dist/bench/hooks.js SET [OTHER_MAIN_JS]
// SET holds home/ (a HOME with transcripts), and lessons.jsonl and quiet.jsonl, whose lines have `project` and `prompt`.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { resolvePaths } from "../notes/paths.js";
import { writeDurably } from "../notes/write.js";
import { installationId } from "../services/hooks/post.js";
import { BIN } from "../services/install.js";
import { percentile, table } from "./support/figures.js";
import { promptsOf } from "./support/histories.js";
import {
  freePort,
  milliseconds,
  type Program,
  post,
  quietService,
  type Server,
  seconds,
  start,
  until,
} from "./support/processes.js";

const ROUNDS = 60;

interface Build {
  program: Program;
  home: string;
  port: number;
  server: Server;
}

/** One thing to time. It says whether the agent was told anything. */
type Case = (payload: object) => Promise<boolean>;

/** A HOME of its own with the histories digested and embedded, and a service that is ready. */
async function prepare(set: string, script: string): Promise<Build> {
  const home = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
  cpSync(join(set, "home"), home, { recursive: true, preserveTimestamps: true });
  // A slow hook is to be timed, not cut short.
  const env = { HOME: home, STILLROOM_MODELS: process.env.STILLROOM_MODELS, STILLROOM_HOOK_TIMEOUT_MS: "30000" };
  const port = await freePort();
  await writeDurably(resolvePaths(env).config, JSON.stringify(quietService(port)));
  const program: Program = { argv: [process.execPath, script], env };
  await seconds(program, "run", "digest", "promote");
  await seconds(program, "index");
  const server = start(program, "serve");
  const isReady = async (): Promise<boolean> =>
    (await post<{ degraded: string[] }>(port, "/api/v1/search", { query: "ready" })).degraded.length === 0;
  await until(isReady);
  return { program, home, port, server };
}

function asCommand({ program }: Build, event: string): Case {
  const [node, ...args] = [...program.argv, "hook", event];
  return async (payload) =>
    spawnSync(node, args, { env: program.env, input: JSON.stringify(payload) }).stdout.length > 0;
}

function overHttp({ program, port }: Build, event: string): Case {
  const path = `/hooks/${installationId(resolvePaths(program.env))}/claude-code/${event}`;
  return async (payload) => "hookSpecificOutput" in (await post<object>(port, path, payload));
}

function payloadOf(label: string, round: number, project: string, prompt: string): object {
  const cwd = `/home/user/${project}`;
  const tool = label.startsWith("after-failure")
    ? { tool_input: { command: "npm test" }, error: "Exit code 1\nError: Cannot find module './config'" }
    : { tool_input: round % 2 ? { command: "git push origin HEAD" } : { file_path: `${cwd}/package.json` } };
  const isTool = label.startsWith("before-tool") || label.startsWith("after-failure");
  return { session_id: `${label} ${round}`, cwd, ...(isTool ? tool : { prompt, source: "startup" }) };
}

const [set, otherScript] = process.argv.slice(2);
if (!set) throw new Error("Give a folder of histories.");
const own = await prepare(set, BIN);
const other = otherScript ? await prepare(set, resolve(otherScript)) : undefined;

const nodeAlone: Case = async () => spawnSync(process.execPath, ["-e", ""], { env: own.program.env }).status !== 0;
const cases = new Map([["Node alone", nodeAlone]]);
for (const event of ["prompt", "before-tool", "after-failure", "session-start"]) {
  if (other && (event === "prompt" || event === "session-start"))
    cases.set(`${event}, the other build`, asCommand(other, event));
  cases.set(`${event}, as a command`, asCommand(own, event));
  if (event !== "session-start") cases.set(`${event}, over HTTP`, overHttp(own, event));
}

const results = [...cases].map(([label, call]) => ({ label, call, times: [] as number[], told: 0 }));
for (const [round, { project, prompt }] of promptsOf(set, ROUNDS).entries()) {
  // Every case runs in every round, so a change in the machine's load falls on all alike.
  for (const [nth, result] of results.entries()) {
    // A service keeps the vectors of recent queries, and a person never sends the same prompt twice.
    const payload = payloadOf(result.label, round, project, `${prompt} ${nth}`);
    result.times.push(await milliseconds(async () => (result.told += Number(await result.call(payload)))));
    await sleep(20);
  }
}

const rows = results.map(({ label, times, told }) => ({
  Hook: label,
  "Told something": `${told} of ${ROUNDS}`,
  "Median, ms": percentile(times, 0.5),
  "95th percentile, ms": percentile(times, 0.95),
}));
console.log(table(rows, 1));
for (const { server, home } of other ? [own, other] : [own]) {
  await server.stop();
  rmSync(home, { recursive: true });
}
