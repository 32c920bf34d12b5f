import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { StillroomError } from "../../notes/errors.js";
import { isLocked } from "../../notes/lock.js";
import { serverOf } from "../../notes/remote.js";
import type { Settings } from "../../notes/settings/load.js";
import { writeDurably } from "../../notes/write.js";
import { SCHEDULER_LOCK } from "../../schedules/runner.js";
import { readAddress } from "../../services/address.js";
import { BIN } from "../../services/install.js";
import { disableAutostart, enableAutostart } from "./autostart.js";

/** Stillroom has a PM2 to itself, so that it never restarts, saves or stops anything of the user's. */
const pm2Home = ({ paths }: Pick<Settings, "paths">): string => join(paths.state, "pm2");
const pm2Variables = (settings: Pick<Settings, "paths">): Record<string, string> => ({
  PM2_HOME: pm2Home(settings),
  PM2_DISCRETE_MODE: "1",
  PM2_DISABLE_VERSION_CHECK: "1",
});
const pm2Script = (): string => createRequire(import.meta.url).resolve("pm2/bin/pm2");

const START_MS = 30_000;

async function pm2(settings: Pick<Settings, "paths" | "env">, ...args: string[]): Promise<void> {
  const env = { ...settings.env, ...pm2Variables(settings) };
  await promisify(execFile)(process.execPath, [pm2Script(), ...args], { env, cwd: settings.paths.home });
}

/** Starts the services afresh under PM2, now and after each reboot. With STILLROOM_URL, only the jobs run here. */
export async function bringUp(settings: Settings): Promise<string[]> {
  const { paths } = settings;
  const server = serverOf(settings.env);
  await takeDown(settings);
  if (isLocked(paths, SCHEDULER_LOCK))
    throw new StillroomError("conflict", "Stillroom is already running, outside `stillroom up`. Stop that first.");
  const [config, log] = [join(pm2Home(settings), "stillroom.json"), join(pm2Home(settings), "stillroom.log")];
  const app = {
    name: "stillroom",
    script: BIN,
    args: server ? ["serve", "scheduler"] : ["serve"],
    interpreter: process.execPath,
    out_file: log,
    error_file: log,
    kill_timeout: 5000,
    exp_backoff_restart_delay: 200,
    pmx: false,
    // These give memory back after a backlog.
    node_args: ["--max-semi-space-size=4"],
    env: { MALLOC_MMAP_THRESHOLD_: "1048576" },
  };
  await writeDurably(config, JSON.stringify({ apps: [app] }));
  await pm2(settings, "start", config);
  await untilRunning(settings, log);
  await pm2(settings, "save");
  const [start, stop] = [
    [process.execPath, pm2Script(), "resurrect"],
    [process.execPath, pm2Script(), "kill"],
  ];
  return [
    server
      ? `Stillroom is sending this machine's digests to ${server.url}.`
      : `Stillroom is running at ${readAddress(paths)?.url}/`,
    await enableAutostart(paths, { start, stop, variables: pm2Variables(settings) }),
    `Its log is ${log}. \`stillroom down\` stops it.`,
  ];
}

/** The scheduler starts last. A service that cannot start says why in a line of its own, and is not left to retry. */
async function untilRunning(settings: Settings, log: string): Promise<void> {
  const deadline = Date.now() + START_MS;
  while (!isLocked(settings.paths, SCHEDULER_LOCK)) {
    const output = await readFile(log, "utf8").catch(() => "");
    const reason = /^stillroom: (.*)/m.exec(output)?.[1];
    if (reason || Date.now() > deadline) {
      await takeDown(settings);
      throw new StillroomError("unavailable", reason ?? "The services did not start. `stillroom serve` shows why.");
    }
    await sleep(100);
  }
}

/** Undoes `bringUp`. False if there was nothing to undo. */
export async function takeDown(settings: Pick<Settings, "paths" | "env">): Promise<boolean> {
  await disableAutostart(settings.paths);
  if (!existsSync(pm2Home(settings))) return false;
  await pm2(settings, "kill");
  await rm(pm2Home(settings), { recursive: true, force: true });
  return true;
}
