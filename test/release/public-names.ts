// Lists a build's public names, one to a line. list-names.ts runs it on a release, and names.test.ts on today's code.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { z } from "zod";

/** The parts of a build that define its names. */
export interface Build {
  /** The package's folder, with `dist/` built. */
  root: string;
  program: Command;
  operations: Record<string, any>;
  configSchema: z.ZodType;
  hookEvents: Record<string, string>;
  /** Hono apps and MCP tool sets, by server or dialect. */
  apps: Record<string, any>;
  toolSets: Record<string, any>;
}

/** The least with which every dialect lists its tools. */
export const DIALECT_ENV = { MEMORY_TENANT_ID: "tenant", MEMORY_APP_ID: "app", MEMORY_ACTOR_ID: "actor" };

export async function publicNames(build: Build): Promise<string[]> {
  const names = [
    ...(await packageNames(build.root)),
    ...pythonNames(join(build.root, "sdk/python/stillroom")),
    ...commandNames(build.program, "command"),
    ...Object.entries(build.operations).flatMap(([name, { input, output }]) => [
      `operation ${name}`,
      ...fieldsOf(input, "input").map((field) => `operation ${name} takes ${field}`),
      ...fieldsOf(output, "output").map((field) => `operation ${name} returns ${field}`),
    ]),
    ...Object.entries(build.apps).flatMap(([server, app]) =>
      app.routes.filter(({ path }) => path !== "/*").map(({ method, path }) => `route ${server} ${method} ${path}`),
    ),
    ...Object.entries(build.toolSets).flatMap(([server, { tools }]) =>
      Object.entries<any>(tools).flatMap(([name, { api, operation }]) => [
        `tool ${server} ${name}`,
        ...fieldsOf(api?.input ?? operation.input, "input").map((field) => `tool ${server} ${name} takes ${field}`),
      ]),
    ),
    ...fieldsOf(build.configSchema, "input").map((field) => `setting ${field}`),
    ...Object.entries(build.hookEvents).map(([event, theirs]) => `hook ${event} ${theirs}`),
  ];
  return [...new Set(names)].sort();
}

/** The text of every compiled file but the benchmarks. Environment variables have no table, so they are sought in this. */
export function compiledText(root: string): string {
  const files = readdirSync(join(root, "dist"), { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => file.endsWith(".js") && !file.startsWith("bench"))
    .map((file) => readFileSync(join(root, "dist", file), "utf8"))
    .join("\n");
}

function fieldsOf(schema: z.ZodType, io: "input" | "output"): string[] {
  const paths = pathsIn(z.toJSONSchema(schema, { io, unrepresentable: "any" }), "", io === "input");
  return paths.map((path) => path.replace(/^\./, ""));
}

/** Nested fields have dotted names. A program may send any of an input's choices, so each of those is a name too. */
function pathsIn(schema: any, path: string, withChoices: boolean): string[] {
  if (typeof schema !== "object") return [];
  const alternatives = [schema.anyOf, schema.oneOf, schema.allOf].flatMap((some) => some ?? []);
  return [
    ...(withChoices ? (schema.enum ?? []).map((choice) => `${path}=${choice}`) : []),
    ...alternatives.flatMap((alternative) => pathsIn(alternative, path, withChoices)),
    ...pathsIn(schema.items, `${path}[]`, withChoices),
    ...pathsIn(schema.additionalProperties, `${path}.*`, withChoices),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
      `${path}.${name}`,
      ...pathsIn(field, `${path}.${name}`, withChoices),
    ]),
  ];
}

function commandNames(command: Command, parent: string): string[] {
  const withChoices = (name: string, choices: readonly string[] = []) => [
    name,
    ...choices.map((choice) => `${name}=${choice}`),
  ];
  return [command.name(), ...command.aliases()].flatMap((word) => {
    const name = `${parent} ${word}`;
    return [
      name,
      ...command.registeredArguments.flatMap(({ argChoices }, place) =>
        withChoices(`${name} <${place + 1}>`, argChoices),
      ),
      ...command.options.flatMap(({ short, long, argChoices }) =>
        [short, long].flatMap((flag) => (flag ? withChoices(`${name} ${flag}`, argChoices) : [])),
      ),
      ...command.commands.flatMap((sub) => commandNames(sub, name)),
    ];
  });
}

async function packageNames(root: string): Promise<string[]> {
  const { exports, bin } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const load = (entry: string) => import(pathToFileURL(join(root, exports[entry].default)).href);
  const [{ createClient, createResilientClient, WorkflowRun }, { memoryTools }] = await Promise.all(
    ["./client", "./tools"].map(load),
  );
  const tools = memoryTools(createClient());
  const members = {
    Client: Object.keys(createClient()),
    ResilientClient: Object.keys(createResilientClient()),
    WorkflowRun: Object.getOwnPropertyNames(WorkflowRun.prototype),
    MemoryTools: [...Object.keys(tools), ...tools.all.map(({ name }) => `all.${name}`)],
  };
  return [
    ...Object.entries(bin).map(([name, path]) => `bin ${name} ${path}`),
    ...Object.entries<any>(exports).flatMap(([entry, { types }]) => [
      `export ${entry}`,
      ...(types ? declaredIn(readFileSync(join(root, types), "utf8")) : []).map((name) => `export ${entry} ${name}`),
    ]),
    ...Object.entries(members).flatMap(([owner, names]) => names.map((name) => `typescript ${owner}.${name}`)),
  ];
}

/** What a .d.ts file exports, with the members of the interfaces that it declares itself. */
function declaredIn(source: string): string[] {
  const lists = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)];
  const singles = [...source.matchAll(/^export (?:declare )?(?:function|const|class|interface|type) (\w+)/gm)];
  const interfaces = [...source.matchAll(/^export interface (\w+)[^\n]*\n([\s\S]*?)^\}/gm)];
  return [
    ...lists.flatMap(([, list]) => list.match(/\w+(?=\s*(?:,|$))/g) ?? []),
    ...singles.map(([, name]) => name),
    ...interfaces.flatMap(([, name, body]) => (body.match(/(?<=^ {4})\w+/gm) ?? []).map((one) => `${name}.${one}`)),
  ];
}

/** Read from the source, so that the test needs no Python. */
function pythonNames(folder: string): string[] {
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  const exported = read("__init__.py").match(/(?<=^ {4}")\w+/gm) ?? [];
  const classes = readdirSync(folder)
    .filter((file) => file.endsWith(".py"))
    .flatMap((file) => [...read(file).matchAll(/^class (\w+).*\n((?: .*\n|\n)*)/gm)]);
  const methods = classes.flatMap(([, owner, body]) =>
    [...body.matchAll(/^ {4}(?:async )?def ([a-z]\w*|__\w+__)\(([\s\S]*?)\) ->/gm)].flatMap(([, method, list]) => [
      `${owner}.${method}`,
      ...(list.match(/\b[a-z]\w*(?=: )/g) ?? []).map((parameter) => `${owner}.${method} takes ${parameter}`),
    ]),
  );
  return [...exported, ...methods].map((name) => `python ${name}`);
}
