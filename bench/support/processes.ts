import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Environment } from "../../notes/paths.js";

/** A program and its first arguments, and the environment to run it in. */
export interface Program {
  argv: [string, ...string[]];
  env: Environment;
}

export interface Server {
  /** Resident memory in MB, the part of it that no file backs, and CPU seconds so far. Linux only. */
  usage(): { memory: number; ownMemory: number; cpuSeconds: number };
  stop(): Promise<void>;
}

export function stillroom(env: Environment): Program {
  return { argv: [process.execPath, fileURLToPath(new URL("../../services/cli/main.js", import.meta.url))], env };
}

export async function milliseconds(action: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

/** Runs the program to its end, and returns how many seconds that took, its start included. */
export async function seconds({ argv: [command, ...first], env }: Program, ...args: string[]): Promise<number> {
  return (
    (await milliseconds(() => promisify(execFile)(command, [...first, ...args], { env, maxBuffer: 2 ** 28 }))) / 1000
  );
}

export interface Cost {
  seconds: number;
  /** Its children's included. On a busy machine this says more than the seconds do. */
  cpuSeconds: number;
  peakMegabytes: number;
  output: string;
}

/** Runs the program to its end. No other child may end meanwhile, since its CPU time would count too. Linux only. */
export async function costOf({ argv: [command, ...first], env }: Program, ...args: string[]): Promise<Cost> {
  const [started, cpuBefore] = [performance.now(), cpuSecondsOf(process.pid, "ended children")];
  const running = promisify(execFile)(command, [...first, ...args], { env, maxBuffer: 2 ** 28 });
  let peakMegabytes = 0;
  const sampler = setInterval(() => {
    const { pid, exitCode, signalCode } = running.child;
    if (exitCode === null && signalCode === null) peakMegabytes = megabytesOf(pid, "VmHWM") || peakMegabytes;
  }, 200);
  const { stdout } = await running.finally(() => clearInterval(sampler));
  return {
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: cpuSecondsOf(process.pid, "ended children") - cpuBefore,
    peakMegabytes,
    output: stdout,
  };
}

function megabytesOf(pid: number | undefined, field: string): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

function cpuSecondsOf(pid: number | undefined, whose: "own" | "ended children"): number {
  const fieldsAfterName = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  const [user, system] = fieldsAfterName.slice(whose === "own" ? 11 : 13);
  return (Number(user) + Number(system)) / 100;
}

export function start({ argv: [command, ...first], env }: Program, ...args: string[]): Server {
  const child = spawn(command, [...first, ...args], { env, stdio: "ignore" });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill("SIGKILL"));
  return {
    usage: () => ({
      memory: megabytesOf(child.pid, "VmRSS"),
      ownMemory: megabytesOf(child.pid, "RssAnon"),
      cpuSeconds: cpuSecondsOf(child.pid, "own"),
    }),
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Settings for a service whose API is on this port, and which runs no job by itself. */
export function quietService(port: number): object {
  const schedule = { digest: false, promote: false, distil: false, expire: false, archive: false };
  return { ports: { metadata: 0, fulltext: 0, semantic: 0, memory: port }, schedule };
}

const agent = new Agent({ keepAlive: true, timeout: 4000 });

/** Posts JSON to a loopback port. Throws on any status but success. */
export async function post<Reply>(port: number, path: string, body: object): Promise<Reply> {
  const options = {
    host: "localhost",
    port,
    path,
    method: "POST",
    agent,
    headers: { "content-type": "application/json" },
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(options, resolve).on("error", reject).end(JSON.stringify(body));
  });
  const text = Buffer.concat(await response.toArray()).toString();
  if (Number(response.statusCode) >= 300) throw new Error(`${path} answered ${response.statusCode}: ${text}`);
  return JSON.parse(text);
}

/** Asks until the answer is yes. A failure counts as no. */
export async function until(isDone: () => Promise<boolean>, timeoutMs = 300_000): Promise<void> {
  for (const deadline = Date.now() + timeoutMs; !(await isDone().catch(() => false)); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up after ${timeoutMs / 1000} s.`);
  }
}

/** The time of each question in turn, with a short pause between them, as between an agent's calls. */
export async function latencies(
  questions: readonly string[],
  ask: (question: string) => Promise<unknown>,
): Promise<number[]> {
  const times: number[] = [];
  for (const question of questions) {
    times.push(await milliseconds(() => ask(question)));
    await sleep(20);
  }
  return times;
}
