// @ts-check
// Installs what is missing, then compiles. Plain JavaScript, because it runs before the compiler is there.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

/**
 * @param {string} command
 * @param {string[]} args
 * @returns {void}
 */
function run(command, args) {
  const prefix = dirname(dirname(process.execPath));
  // Node's own headers, where it came with them, spare a download when a native module must be compiled.
  const headers = existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {};
  const shell = command === "npm" && process.platform === "win32";
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], env: { ...headers, ...process.env }, shell });
  if (status !== 0) process.exit(status ?? 1);
}

const wanted = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
if (process.env.npm_lifecycle_event === "prepare") {
  // An install from a git URL prepares the package without its build tools.
  if (!existsSync("node_modules/typescript")) {
    run("npm", ["install", "--global=false", "--prefix", ".", "--include=dev", "--ignore-scripts", "--no-save"]);
  }
} else if (wanted.some((name) => !existsSync(join("node_modules", name)))) {
  run("npm", ["ci", "--include=dev"]);
}

run(process.execPath, ["node_modules/typescript/bin/tsc"]);
run(process.execPath, ["scripts/build-dashboard.js"]);
await (await import("#dist/services/stdio-answers.js")).recordAnswers();
chmodSync(manifest.bin.stillroom, 0o755);
