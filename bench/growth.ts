// usage: node dist/bench/growth.js HISTORIES SESSIONS... [--keep FOLDER]
// The first run and the prompt hook, at each number of sessions. A kept HOME is not filled again, so only its hook is timed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { resolvePaths } from "../notes/paths.js";
import type { SearchResult } from "../recall/search.js";
import { installationId } from "../services/hooks/post.js";
import { percentile, table } from "./support/figures.js";
import { promptsOf } from "./support/histories.js";
import { makeSessions } from "./support/made-sessions.js";
import {
  costOf,
  freePort,
  milliseconds,
  post,
  quietService,
  type Server,
  start,
  stillroom,
  until,
} from "./support/processes.js";
import { benchHome } from "./support/set.js";
import { addStandInVectors } from "./support/stand-in-vectors.js";

const WARM_UP = 10;
const ROUNDS = 100;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: "string" } } });
const [set, ...sizes] = positionals;
if (!set || sizes.length === 0)
  throw new Error("usage: node dist/bench/growth.js HISTORIES SESSIONS... [--keep FOLDER]");

interface Size {
  sessions: string;
  server: Server;
  callHook(payload: object): Promise<object>;
  times: number[];
}

async function prepare(histories: string, sessions: string): Promise<Size> {
  const port = await freePort();
  const home = benchHome(quietService(port), values.keep && join(values.keep, sessions));
  // A slow hook is to be timed, not cut short.
  const program = stillroom({ ...home, STILLROOM_HOOK_TIMEOUT_MS: "30000" });
  const paths = resolvePaths(home);
  if (!existsSync(paths.digests)) {
    makeSessions(histories, paths.home, Number(sessions));
    for (const job of ["digest", "promote", "distil"]) {
      const { seconds, cpuSeconds, peakMegabytes, output } = await costOf(program, "run", job);
      const figures = `${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} CPU s, ${peakMegabytes.toFixed(0)} MB`;
      console.log(`${sessions} sessions: ${figures}; ${output.trim()}`);
    }
  }
  await addStandInVectors(home);
  const server = start(program, "serve");
  await until(async () => (await post<SearchResult>(port, "/api/v1/search", { query: "ready" })).degraded.length === 0);
  const path = `/hooks/${installationId(paths)}/claude-code/prompt`;
  return { sessions, server, callHook: (payload) => post(port, path, payload), times: [] };
}

const prepared: Size[] = [];
for (const sessions of sizes) prepared.push(await prepare(set, sessions));

let cpuBefore: number[] = [];
for (const [round, { project, prompt }] of promptsOf(set, WARM_UP + ROUNDS).entries()) {
  if (round === WARM_UP) cpuBefore = prepared.map(({ server }) => server.usage().cpuSeconds);
  // Every size runs in every round, so a change in the machine's load falls on all alike.
  for (const { callHook, times } of prepared) {
    const payload = { session_id: `${process.pid} ${round}`, cwd: `/home/user/${project}`, prompt };
    times.push(await milliseconds(() => callHook(payload)));
    await sleep(20);
  }
}

const rows = prepared.map(({ sessions, server, times }, nth) => ({
  Sessions: sessions,
  "Prompt hook: median, ms": percentile(times.slice(WARM_UP), 0.5),
  "95th percentile, ms": percentile(times.slice(WARM_UP), 0.95),
  "The service's CPU ms for each": ((server.usage().cpuSeconds - (cpuBefore[nth] ?? 0)) * 1000) / ROUNDS,
  "Its memory, MB": server.usage().memory,
}));
console.log(table(rows, 1));
for (const { server } of prepared) await server.stop();
