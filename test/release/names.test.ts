import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { buildProgram } from "../../cli/program.js";
import { openTerminal } from "../../cli/terminal.js";
import { DIALECTS } from "../../compat/table.js";
import { OPERATIONS } from "../../mcp/operations.js";
import { SERVERS } from "../../mcp/servers.js";
import { configSchema } from "../../notes/settings/load.js";
import { HOOK_EVENTS } from "../../services/hooks/events.js";
import { appOf } from "../../services/http/apps.js";
import { dialectApp } from "../../services/http/dialect.js";
import { makeHome, ROOT } from "../support/home.js";
import { indexed } from "../support/indexes.js";
import { FORMAT_1 } from "../support/released-home.js";
import { compiledText, DIALECT_ENV, publicNames } from "./public-names.js";

const released = readFileSync(join(FORMAT_1, "names.txt"), "utf8").trim().split("\n");
const ofKind = (kind: string) => released.flatMap((name) => name.match(`^${kind} (.*)`)?.[1] ?? []);

test("every released name still exists", async () => {
  const host: any = { indexes: (await indexed({})).indexes, log: console, key: "" };
  const apps = Object.fromEntries(Object.keys(SERVERS).map((name: any) => [name, appOf(name, host)]));
  const toolSets = { ...SERVERS };
  for (const { name, load } of DIALECTS) {
    const { dialect } = await load();
    apps[name] = dialectApp(dialect, host);
    toolSets[name] = dialect.tools(DIALECT_ENV);
  }
  const names = await publicNames({
    root: ROOT,
    program: buildProgram(openTerminal({})),
    operations: OPERATIONS,
    configSchema,
    hookEvents: HOOK_EVENTS,
    apps,
    toolSets,
  });
  const words = new Set(compiledText(ROOT).match(/\b[A-Z][A-Z\d_]+\b/g));
  const today = new Set([...names, ...[...words].map((word) => `variable ${word}`)]);
  expect(released.filter((name) => !today.has(name))).toEqual([]);
});

test("every released setting still loads", () => {
  const configs = parse(readFileSync(join(import.meta.dirname, "settings.yaml"), "utf8"));
  const pathsIn = (value: unknown, path: string): string[] => {
    if (Array.isArray(value)) return [path, ...value.flatMap((item) => pathsIn(item, `${path}[]`))];
    if (typeof value !== "object") return [path];
    return [path, ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, `${path}.${key}`))];
  };
  const stated = configs.flatMap((config) => pathsIn(config, "")).join("\n");
  const isStated = (name: string) => new RegExp(`^\\.${name.replaceAll("[]", "\\[]").replaceAll("*", "[^.]+")}$`, "m");
  expect(ofKind("setting").filter((name) => !name.includes("=") && !isStated(name).test(stated))).toEqual([]);

  for (const config of configs) expect(() => makeHome(config).settings).not.toThrow();
});
