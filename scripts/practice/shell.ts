// `npm run practice`: a shell with a throwaway HOME and a service of its own, in which the manual's examples run.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { BIN, shellLine } from "../../notes/command.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { writeDurably } from "../../notes/write.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { readAddress } from "../../services/address.js";

/** Only these are passed on, since any other variable might lead an agent or a job to the person's real folders. */
const KEPT = /^(?:TERM|COLORTERM|NO_COLOR|LANG|LC_\w+|TZ|HF_\w+|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

/** Free ports leave a real Stillroom alone. With no schedule, nothing happens until the reader asks for it. */
const CONFIG = {
  ports: { metadata: 0, fulltext: 0, semantic: 0, memory: 0 },
  schedule: Object.fromEntries(JOB_NAMES.map((job) => [job, false])),
};

const COMMANDS = { stillroom: BIN, session: fileURLToPath(new URL("session.js", import.meta.url)) };

function environmentIn(home: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.test(name))),
    HOME: home,
    PATH: [join(home, "bin"), process.env.PATH].join(delimiter),
    PS1: "practice \\W $ ",
    STILLROOM_MODELS: resolvePaths(process.env).models,
    // The examples should print the same on a busy machine.
    STILLROOM_HOOK_TIMEOUT_MS: "20000",
  };
}

const home = realpathSync(mkdtempSync(join(tmpdir(), "stillroom-practice-")));
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
const env = environmentIn(home);
const paths = resolvePaths(env);
await writeDurably(paths.config, stringify(CONFIG));
for (const [name, script] of Object.entries(COMMANDS)) {
  const path = join(home, "bin", name);
  await writeDurably(path, `#!/bin/sh\nexec ${shellLine([process.execPath, script])} "$@"\n`);
  chmodSync(path, 0o755);
}
const project = join(home, "shop");
mkdirSync(project);
execFileSync("git", ["init", "--quiet"], { cwd: project, env });

const service = spawn(process.execPath, [BIN, "serve"], { env, stdio: ["ignore", "ignore", "ignore", "ipc"] });
const stopped = once(service, "exit");
process.on("exit", () => service.kill());
// Closing the terminal would otherwise skip the handlers above.
for (const signal of ["SIGHUP", "SIGTERM"]) process.on(signal, () => process.exit(1));
await Promise.race([once(service, "message"), stopped]);
const address = readAddress(paths);
if (!address) {
  console.error("The service did not start. `npx stillroom doctor` says why.");
  process.exit(1);
}

console.log("You are in ~/shop, a repository in a throwaway HOME. `exit` deletes both.");
console.log(`Its dashboard is at ${address.url}/`);
await once(spawn("bash", ["--noprofile", "--norc"], { cwd: project, env, stdio: "inherit" }), "exit");
service.kill();
await stopped;
