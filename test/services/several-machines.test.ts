import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test, vi } from "vitest";
import { createToken, revokeToken } from "../../access/tokens.js";
import { projectOf } from "../../notes/project.js";
import { digest } from "../../promoters/digest/job.js";
import { queuedDigests } from "../../promoters/digest/outbox.js";
import { untilDigested } from "../../services/hooks/digests.js";
import { serve } from "../../services/serve.js";
import { BIN, type Home, makeHome, makeRun, snapshot } from "../support/home.js";
import { cloneIn, connected } from "../support/hooks.js";
import { ANY_PORTS, freePort, mcpClient, served } from "../support/service.js";
import { claudeSession, readDigests } from "../support/transcripts.js";

const CORRECTION = "Never use npm in this repository, always use pnpm.";
const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const quiet = { info() {}, warn() {}, error() {} };

const tokenFor = async (server: Home, grant: object = { seesUnscoped: true, access: "write" }) =>
  (await createToken(server.settings.paths, grant)).token;

async function laptopOf(server: Home, url: string) {
  const laptop = makeHome();
  Object.assign(laptop.env, { STILLROOM_URL: url, STILLROOM_TOKEN: await tokenFor(server) });
  return laptop;
}

const stdio = (home: Home, name: string) =>
  mcpClient(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", name], env: home.env, cwd: home.path }),
  );

test("a correction made on one laptop while the server was down opens a session on the other", async () => {
  const port = await freePort();
  const server = makeHome({ ports: { ...ANY_PORTS.ports, memory: port }, auth: { required: true } });
  const [one, other] = [
    await laptopOf(server, `http://127.0.0.1:${port}`),
    await laptopOf(server, `http://127.0.0.1:${port}/`),
  ];
  const [claude, codex] = [await connected(one, "claude-code"), await connected(other, "codex")];
  const cwd = cloneIn(one, "src/shop", "git@example.com:acme/shop.git");
  // On the other laptop, another repository had the name first.
  const namesake = cloneIn(other, "rival/shop", "https://example.com/rival/shop");
  await projectOf(other.settings.paths, namesake);
  const clone = cloneIn(other, "work/the-shop", "https://example.com/acme/shop");

  const session = claudeSession({ cwd, start: new Date().toISOString() })
    .user(`Add a date library. The token is ${SECRET}`)
    .bash("cat notes.txt", "only-in-the-raw-transcript")
    .refuse("npm install dayjs", CORRECTION)
    .agent("I added dayjs.");
  await claude("SessionEnd", { session_id: session.id, transcript_path: session.save(one), cwd });
  await untilDigested(one.settings.paths, 30_000);
  expect(JSON.stringify(snapshot(join(one.settings.paths.state, "outbox")))).not.toMatch(/ghp_|only-in-the-raw/);
  expect((await claude("SessionStart", { cwd })).warning).toMatch(/did not answer.*wait for it: 1/);

  const running = await serve(server.settings, quiet, ["memory"]);
  try {
    await claude("SessionStart", { cwd });
    await vi.waitFor(async () => expect(await queuedDigests(one.settings.paths)).toEqual([]), 30_000);
    expect((await codex("SessionStart", { cwd: clone })).context).toContain(CORRECTION);
    expect((await codex("SessionStart", { cwd: namesake })).context).not.toContain(CORRECTION);
    expect((await other.cli("search", "pnpm", "--mode", "keyword")).stdout).toContain(CORRECTION);
    expect(readDigests(server)).toMatchObject([{ project: "shop" }]);
    expect(existsSync(one.settings.paths.digests)).toBe(false);
  } finally {
    await running.stop();
  }
});

test("the job sends what was digested before, keeps what is refused, and a project outlives a change of remote", async () => {
  const server = makeHome();
  const { urls } = await served(server, ["memory"]);
  const laptop = await laptopOf(server, urls.memory as string);
  const cwd = cloneIn(laptop, "shop", "git@example.com:acme/shop.git");
  claudeSession({ cwd }).user("Rename the cart.").edit("cart.ts").save(laptop);
  await digest({ ...laptop.settings, env: {} }, makeRun());

  const refused = await digest({ ...laptop.settings, env: { ...laptop.env, STILLROOM_TOKEN: "wrong" } }, makeRun());
  expect(refused).toMatchObject({ counts: { queued: 1, sent: 0 }, problems: [expect.stringContaining("token")] });
  expect((await digest(laptop.settings, makeRun())).counts).toMatchObject({ queued: 0, sent: 1 });

  cloneIn(laptop, "shop", "git@example.com:moved/shop.git");
  claudeSession({ cwd }).user("Rename the till.").edit("till.ts").save(laptop);
  expect((await laptop.cli("run", "digest")).stdout).toContain("1 sent");
  expect(readDigests(server).map(({ project }) => project)).toEqual(["shop", "shop"]);
});

test("the server redacts a digest again, and refuses one outside the token's scope or its folder", async () => {
  const server = makeHome();
  const { post } = await served(server, ["memory"]);
  const time = "2026-03-04T12:00:00.000Z";
  const statements = [{ section: "asked", speaker: "user", text: `Use ${SECRET}`, turn: 1, day: "2026-03-04" }];
  const sample = {
    title: SECRET,
    source: "codex",
    sessionId: "a",
    project: "shop",
    created: time,
    ended: time,
    expires: "never",
    transcript: "/t.jsonl",
    statements,
  };
  const send = async (change: object, grant?: object) =>
    (
      await post(
        "receiveDigest",
        { machine: "laptop", digest: { ...sample, ...change } },
        { authorization: `Bearer ${await tokenFor(server, grant)}` },
      )
    ).status;

  for (const change of [
    { project: ".." },
    { project: "a/b" },
    { project: ".git" },
    { sessionId: "../a" },
    { source: "/etc" },
    { created: "../x" },
  ])
    expect(await send(change)).toBe(400);
  for (const grant of [{ seesUnscoped: true }, { user: "ana", access: "write" }, { project: "blog", access: "write" }])
    expect(await send({}, grant)).toBe(403);
  expect(await send({}, { project: "shop", access: "write" })).toBe(200);
  expect(await send({ project: "blog" }, { project: "blog", access: "write" })).toBe(403);

  expect(readDigests(server)).toMatchObject([
    { file: "shop/2026-03-04-a.md", transcript: "laptop:/t.jsonl", text: expect.not.stringContaining("ghp_") },
  ]);
});

test("stdio servers pass their calls to the server, and say when it is away", async () => {
  const server = makeHome();
  server.note("kiln.md", "The kiln is fired on Sundays.");
  const { urls, stop } = await served(server, ["memory"]);
  const laptop = await laptopOf(server, urls.memory as string);
  const [memory, fulltext] = await Promise.all([stdio(laptop, "memory"), stdio(laptop, "fulltext")]);
  expect((await memory.call("recall", { query: "kiln" })).text).toContain("Sundays");
  expect((await fulltext.call("search_memory_fulltext", { query: "kiln" })).text).toContain("Sundays");
  await stop();
  expect(await memory.call("recall", { query: "kiln" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("did not answer"),
  });
  expect(readdirSync(laptop.path)).toEqual([".config"]);
});

test("a stdio server sees what its token sees, until that is revoked", async () => {
  const home = makeHome();
  home.note("owner.md", "The kiln is fired on Sundays.");
  home.note("ana.md", "---\nscope: { user: ana }\n---\nAna's kiln is electric.");
  const token = await tokenFor(home, { user: "ana" });
  home.env.STILLROOM_TOKEN = token;
  const { call } = await stdio(home, "fulltext");
  const search = () => call("search_memory_fulltext", { query: "kiln" });
  expect((await search()).data.result).toMatchObject([{ snippet: expect.stringContaining("electric") }]);
  await revokeToken(home.settings.paths, token);
  expect(await search()).toMatchObject({ isError: true, text: expect.stringContaining("revoked") });
});

test.each([{}, { STILLROOM_URL: `http://127.0.0.1:${await freePort()}` }])(
  "a stdio server exits when its input closes, with %j",
  async (more) => {
    const child = spawn(process.execPath, [BIN, "mcp"], {
      env: { ...makeHome().env, ...more },
      stdio: ["pipe", "ignore", "ignore"],
    });
    child.stdin.end();
    expect(await once(child, "exit")).toEqual([0, null]);
  },
);
