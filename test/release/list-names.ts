// Prints format-1/names.txt from commit 2b8188a, built in the folder given. docs/contributing.md has the command.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compiledText, DIALECT_ENV, publicNames } from "./public-names.js";

const root = resolve(process.argv[2]);
const load = (module: string) => import(pathToFileURL(join(root, "dist", `${module}.js`)).href);
const home = mkdtempSync(join(tmpdir(), "stillroom-names-"));

const settings = (await load("notes/settings/load")).loadSettings({ HOME: home });
const host = { indexes: { settings }, log: console, key: "" };
const toolSets = { ...(await load("mcp/servers")).SERVERS };
const apps = {};
for (const name of Object.keys(toolSets)) apps[name] = (await load("services/http/apps")).appOf(name, host);
for (const listed of (await load("services/compat/table")).DIALECTS) {
  const { dialect } = await listed.load();
  // A route that only answered 501 promised nothing.
  apps[listed.name] = (await load("services/compat/app")).dialectApp({ ...dialect, unoffered: [] }, host);
  toolSets[listed.name] = dialect.tools(DIALECT_ENV);
}

const names = await publicNames({
  root,
  program: (await load("services/cli/program")).buildProgram((await load("services/cli/terminal")).openTerminal({})),
  operations: (await load("memory/operations")).OPERATIONS,
  configSchema: (await load("notes/settings/load")).configSchema,
  hookEvents: (await load("services/hooks/events")).HOOK_EVENTS,
  apps,
  toolSets,
});
const VARIABLE =
  /(?<=\benv\.)[A-Z][A-Z\d_]+|\bMEMFORGE_[A-Z_]+|(?<=")(?:STILLROOM|MEMORY)_[A-Z_]+(?=")|\bWEBHOOK_[A-Z]+/g;
const variables = [...new Set(compiledText(root).match(VARIABLE))].sort();
console.log([...names, ...variables.map((name) => `variable ${name}`)].join("\n"));
rmSync(home, { recursive: true });
