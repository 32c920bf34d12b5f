// @ts-check
// Installs what is missing, then compiles if a source has changed.
// Plain JavaScript, because it runs before the compiler is there.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const NO_SOURCES = new Set(["node_modules", "dist", "docs", "test", join("sdk", "python")]);
/** Holds the hash of the sources of the last build that succeeded. */
const STAMP = "dist/.sources";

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

/**
 * The files below a folder that the build reads.
 * @param {string} folder
 * @returns {string[]}
 */
function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || NO_SOURCES.has(path)) return [];
    if (entry.isDirectory()) return sourcesIn(path);
    return /\.(tsx?|js|json|css|html|svg)$/.test(entry.name) ? [path] : [];
  });
}

/** @returns {string} */
function hashOfSources() {
  const hash = createHash("sha256");
  for (const path of sourcesIn(".").sort()) hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest("hex");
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

const sources = hashOfSources();
if (!existsSync(manifest.bin.stillroom) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== sources) {
  rmSync(STAMP, { force: true });
  run(process.execPath, ["node_modules/typescript/bin/tsc"]);
  run(process.execPath, ["scripts/build-dashboard.js"]);
  run(process.execPath, ["scripts/build-commands.js"]);
  await (await import("#dist/services/stdio-answers.js")).recordAnswers();
  chmodSync(manifest.bin.stillroom, 0o755);
  writeFileSync(STAMP, sources);
}
