import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll } from "vitest";
import { BIN, type Home } from "./home.js";

const kills: (() => Promise<void>)[] = [];
afterAll(() => Promise.all(kills.map((kill) => kill())));

/** The built memory service as a process of its own. Give the home `ANY_PORTS`. */
export async function startServer(home: Home) {
  const child = spawn(process.execPath, [BIN, "serve", "memory"], {
    env: home.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  kills.push(kill);
  const [greeting] = await Promise.race([once(child.stdout, "data"), exited]);
  const url = /http:\/\/[\d.:]+/.exec(String(greeting))?.[0];
  if (!url) throw new Error("The service did not start.");
  return { url, kill };
}
