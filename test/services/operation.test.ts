import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { BIN, makeHome, ROOT, snapshot } from "../support/home.js";
import { ON_CLUSTER, OPENSEARCH } from "../support/opensearch.js";
import { ANY_PORTS, freePort, mcpClient, served } from "../support/service.js";
import { claudeSession } from "../support/transcripts.js";

const eventually = (ask: () => unknown) => expect.poll(ask, { timeout: 60_000, interval: 100 });

test("after the index folder is deleted, `index` gives the same answers", async () => {
  const home = makeHome();
  home.note("vet.md", "The puppy needs vaccinations.");
  home.note("tax.md", "File the return by April.");
  expect((await home.cli("index")).stdout).toBe("2 notes: 2 added, 0 changed, 0 removed; 2 passages embedded\n");
  const before = await home.cli("search", "dog doctor", "--json");
  expect(JSON.parse(before.stdout)).toMatchObject({ hits: { 0: { file: "memory/vet.md" } }, degraded: [] });
  rmSync(home.settings.paths.index, { recursive: true });
  await home.cli("index");
  expect(await home.cli("search", "dog doctor", "--json")).toEqual(before);
});

test("without a model, keywords answer and the reply says what is missing", async () => {
  const home = makeHome({ embedding: { model: "~/absent.gguf" } });
  home.note("a.md", "walrus");
  expect(await home.cli("index")).toMatchObject({ code: 3, stderr: expect.stringContaining("absent.gguf") });
  expect(JSON.parse((await home.cli("search", "walrus", "--mode", "semantic", "--json")).stdout)).toMatchObject({
    hits: [{ title: "a" }],
    degraded: [expect.stringContaining("absent.gguf")],
  });
});

test("a mistyped setting and a port in use each get one line", async () => {
  expect(await makeHome({ prots: {} }).cli("status")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^stillroom: .*Did you mean "ports"\?\n$/),
  });
  const { port } = new URL((await served(makeHome(), ["fulltext"])).urls.fulltext);
  expect(await makeHome({ ports: { ...ANY_PORTS.ports, memory: Number(port) } }).cli("serve")).toMatchObject({
    code: 1,
    stderr: `stillroom: Cannot listen on port ${port}: it is in use. Stop what is using it, or set ports.memory in config.yaml.\n`,
  });
});

test("a failing job shows in status with its cause, until it succeeds", async () => {
  const home = makeHome({ archive: { path: "~/mount/archive" } });
  home.note("a.md", "walrus");
  expect((await home.cli("run", "all", "--no-embed")).code).toBe(10);
  expect((await home.cli("status")).stdout).toMatch(/! The archive job has never succeeded\. .*mount\/archive/);
  home.configure({});
  expect((await home.cli("run", "archive")).code).toBe(0);
  expect(JSON.parse((await home.cli("status", "--json")).stdout).attention).toEqual([]);
});

test("the command asks a running service, which takes up new settings and outlives a mistaken one", async () => {
  const home = makeHome();
  home.write("vault/a.md", "walrus");
  const { post, logged } = await served(home, ["metadata", "memory"]);
  home.configure({ ...ANY_PORTS, collections: { vault: { path: "~/vault" } } });
  const ask = async () => (await post("search", { query: "walrus", mode: "keyword" })).body;
  await eventually(ask).toMatchObject({ hits: [{ file: "vault/a.md" }], degraded: [] });
  home.configure({ nonsense: true });
  await eventually(() => logged.join()).toContain("nonsense");
  expect(JSON.parse((await home.cli("search", "walrus", "--mode", "keyword", "--json")).stdout)).toEqual(await ask());
});

test("with no watcher, a scan finds each change", async () => {
  const home = makeHome({ scan: { watch: false, everySeconds: 0.1 } });
  const { post } = await served(home, ["metadata", "memory"]);
  for (const word of ["walrus", "quince"]) {
    home.note("a.md", word);
    await eventually(async () => (await post("search", { query: word, mode: "keyword" })).body.hits.length).toBe(1);
  }
});

test("the demo serves its sample, leaves the real HOME alone and cleans up", async () => {
  const home = makeHome(ANY_PORTS);
  const before = snapshot(home.path);
  const demo = spawn(process.execPath, [BIN, "serve", "--demo"], { env: home.env });
  onTestFinished(() => void demo.kill("SIGKILL"));
  let printed = "";
  demo.stdout.on("data", (chunk) => (printed += chunk));
  await eventually(() => printed).toContain("Things to try");
  const [, url = "", body] = /curl -s (\S+) -d '(.*)'/.exec(printed) ?? [];
  await eventually(async () => (await fetch(url, { method: "POST", body })).json()).toMatchObject({
    hits: { 0: { text: expect.stringContaining("02:30") } },
  });
  demo.kill("SIGINT");
  await once(demo, "exit");
  expect([existsSync(/sample is in (\S+),/.exec(printed)?.[1] ?? ROOT), snapshot(home.path)]).toEqual([false, before]);
});

test(`under PM2, five services answer, run the jobs, and outlive one another (${OPENSEARCH ? "OpenSearch" : "FTS5"})`, {
  timeout: 180_000,
}, async () => {
  const ports = {
    metadata: await freePort(),
    fulltext: await freePort(),
    semantic: await freePort(),
    memory: await freePort(),
  };
  const home = makeHome({ ports, ...(OPENSEARCH && ON_CLUSTER) });
  const path = home.note("vet.md", "The puppy needs vaccinations.");
  const env = { ...home.env, PM2_HOME: join(home.path, "pm2"), PM2_DISCRETE_MODE: "1", PM2_DISABLE_VERSION_CHECK: "1" };
  const pm2 = (...args: string[]) =>
    promisify(execFile)(process.execPath, [join(ROOT, "node_modules/pm2/bin/pm2"), ...args], { env, cwd: ROOT });
  onTestFinished(async () => void (await pm2("kill")), 60_000);
  await pm2("start", "ecosystem.config.js");
  const [metadata, fulltext, semantic] = await Promise.all(
    [ports.metadata, ports.fulltext, ports.semantic].map((port) => mcpClient(`http://127.0.0.1:${port}`)),
  );
  const byKeyword = async () => (await fulltext.call("search_memory_fulltext", { query: "puppy" })).data;

  await eventually(async () => (await metadata.call("list_notes")).data.result).toMatchObject([{ path }]);
  await eventually(byKeyword).toMatchObject({ result: [{ path }], degraded: [] });
  await eventually(
    async () => (await semantic.call("query", { searches: [{ type: "vec", query: "dog doctor" }] })).data.results,
  ).toMatchObject([{ title: "vet" }]);
  await eventually(() => existsSync(join(home.settings.paths.archive, "current"))).toBe(true);
  await pm2("stop", "stillroom-metadata");
  expect(await byKeyword()).toMatchObject({
    result: [{ path }],
    degraded: [expect.stringContaining("Nothing is watching")],
  });
});

const TRANSCRIPTS = join(ROOT, "../shared/data/transcripts/claude-code");

describe.skipIf(!existsSync(TRANSCRIPTS))("real transcripts", () => {
  test("flow through every tier into the archive, and a repeat changes nothing", async () => {
    const home = makeHome();
    for (const [file, bytes] of Object.entries(snapshot(TRANSCRIPTS)))
      home.write(join(".claude/projects", file), Buffer.from(bytes, "latin1"));
    // With no model only a stated rule is promoted, and the real sessions state none.
    for (const rule of ["Always deploy the shop from the release branch.", "Never deploy the shop on a Friday."])
      claudeSession().user(rule).agent("Understood.").save(home);
    const { paths } = home.settings;
    const later = ["--now", new Date(Date.now() + 21 * 86_400_000).toISOString()];
    const run = async (...args: string[]) => expect((await home.cli("run", "all", "--no-embed", ...args)).code).toBe(0);
    const stored = () => [paths.notes, paths.digests, paths.archive, paths.journal].map(snapshot);
    await run();
    await run(...later);
    const first = stored();
    for (const folder of [
      paths.digests,
      join(paths.notes, "promoted"),
      paths.distilled,
      join(paths.archive, "current"),
    ])
      expect(readdirSync(folder)).not.toEqual([]);
    await run(...later);
    expect(stored()).toEqual(first);
  });
});
