import { execFile, spawn } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { shellLine } from "../../../services/install.js";
import type { Home } from "../home.js";
import { DRIVERS } from "./drivers.js";
import { CAN_ISOLATE, loopbackOnly } from "./loopback.js";
import { type Scripted, scriptedModel } from "./scripted-model.js";

export type RealAgentName = keyof typeof DRIVERS;

const INSTALLED = process.env.STILLROOM_TEST_AGENTS;
/** pi and OpenClaw need a later Node than Stillroom does. */
const NEWER_NODE = join(INSTALLED ?? "", "node/node_modules/node/bin");

const programOf = (name: RealAgentName) => join(INSTALLED ?? "", "bin", DRIVERS[name].program);

/** Why the agent cannot run here, if it cannot: `test("…", ({ skip }) => skip(!!whyNot(name), whyNot(name)))`. */
export function whyNot(name: RealAgentName) {
  if (!INSTALLED || !existsSync(programOf(name))) return `needs ${name}: see .ci/agents`;
  return CAN_ISOLATE ? undefined : "needs a network namespace";
}

/**
 * The real program in this home, with a model of its own. It gets `env` and nothing else of this machine's environment,
 * and reaches only the model and the addresses that `allow` is given. That holds too when Stillroom starts it from `env.PATH`.
 */
export async function realAgent(home: Home, name: RealAgentName) {
  const driver = DRIVERS[name];
  const model = await scriptedModel(driver.isAside);
  const { prefix, allow } = loopbackOnly(join(home.path, "ports", name));
  await allow(model.origin);
  const launcher = home.write(
    `bin/${driver.program}`,
    `#!/bin/sh\nexec ${shellLine([...prefix, programOf(name)])} "$@"\n`,
  );
  chmodSync(launcher, 0o755);
  const env = {
    HOME: home.path,
    PATH: [dirname(launcher), NEWER_NODE, dirname(process.execPath), "/usr/bin:/bin:/usr/sbin:/sbin"].join(":"),
    // Codex will not set itself up in a HOME that lies inside the temporary folder.
    TMPDIR: dirname(home.write("tmp/.keep", "")),
    STILLROOM_MODELS: process.env.STILLROOM_MODELS ?? "",
    ...driver.setUp(home, model.origin),
  };

  /** Runs the program to its end. */
  const start = (args: string[], options: { cwd?: string; env?: object } = {}) =>
    new Promise<{ code: number | null; stdout: string; stderr: string }>((done) => {
      const within = { cwd: options.cwd ?? home.path, env: { ...env, ...options.env }, timeout: 150_000 };
      const child = execFile(launcher, args, within, (_, stdout, stderr) =>
        done({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin?.end();
    });

  /** One session, in which the model takes these steps and then says that it is done. */
  async function session(
    prompt: string,
    options: { cwd: string; steps?: Scripted[]; reply?: string; args?: string[]; env?: object },
  ) {
    const requests = model.script(...(options.steps ?? []), { text: options.reply ?? "Done." });
    const ended = await start([...driver.headless(prompt), ...(options.args ?? [])], options);
    if (ended.code !== 0) throw new Error(`${name} ended with ${ended.code}: ${ended.stderr}${ended.stdout}`);
    return { ...ended, requests };
  }

  /** Sends JSON-RPC requests to the program, a line each, and gives their responses. */
  async function converse(args: string[], requests: { id: number; method: string; params: object }[]) {
    const child = spawn(launcher, args, { cwd: home.path, env, stdio: ["pipe", "pipe", "ignore"] });
    const responses: any[] = [];
    const sendNext = () => child.stdin.write(`${JSON.stringify(requests[responses.length])}\n`);
    sendNext();
    for await (const line of createInterface({ input: child.stdout })) {
      const message = JSON.parse(line);
      if (message.id === undefined) continue;
      if (responses.push(message) < requests.length) sendNext();
      else child.stdin.end();
    }
    return responses;
  }

  return { driver, model, env, allow, start, session, converse };
}
