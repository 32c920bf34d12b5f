import { renameSync, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, test } from "vitest";
import { BIN, makeHome } from "../support/home.js";
import { mcpClient, served } from "../support/service.js";

const home = makeHome();
home.write(
  ".config/qmd/index.yml",
  "collections:\n  garden: {path: ~/garden, context: {/: Garden notes, beds: By bed}}\n  attic: {path: ~/attic, includeByDefault: false}\n",
);
const backups = home.note(
  "shared/backups.md",
  "---\ncategory: decision-record\ncreated: 2026-03-04\nexpires: never\nowner_agent: ops\nsource: me\ntags: [Ops, disks]\n---\n# Backups\n\nSnapshots are taken at 02:30.\n",
);
const vet = home.note(
  "vet.md",
  "---\ncreated: 2026-05-01\nexpires: 2099-08-01\n---\nThe puppy needs vaccinations from the veterinarian.\n",
);
home.note("distilled/tax.md", "---\ndate: 2026-01-09\n---\n# Tax\nFile the return by April.");
home.write("garden/beds/north.md", "Tomatoes grow by the fence.");
home.write("attic/old.md", "Tomatoes once grew in the attic.");

let service: Awaited<ReturnType<typeof served>>;
let [metadata, fulltext, semantic] = [] as Awaited<ReturnType<typeof mcpClient>>[];
const eventually = (ask: () => Promise<unknown>) => expect.poll(ask, { timeout: 60_000, interval: 50 });
const byMeaning = async (query: string) =>
  (await semantic.call("query", { searches: [{ type: "vec", query }] })).data.results;

beforeAll(async () => {
  service = await served(home);
  [metadata, fulltext, semantic] = await Promise.all(
    ["metadata", "fulltext", "semantic"].map((name) => mcpClient(service.urls[name])),
  );
  await service.indexes.semantic.catchUp();
});

describe("metadata", () => {
  const paths = async (input: Record<string, unknown>) =>
    JSON.parse((await metadata.call("list_notes", input)).text).map((row) => row.path);

  test("lists notes newest first, by each filter", async () => {
    expect((await paths({})).slice(0, 2)).toEqual([vet, backups]);
    for (const input of [
      { tag: "ops" },
      { category: "decision-record" },
      { owner_agent: "ops", tier: "working", tag: null },
    ]) {
      expect(await paths(input)).toEqual([backups]);
    }
    for (const input of [{ created_after: "2026-05-01" }, { expires_before: "2099-08-01" }, { limit: -3 }])
      expect(await paths(input)).toEqual([vet]);
    expect(await metadata.call("list_notes", { created_after: "soon" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("not a date"),
    });
  });

  test("gives one note's fields, and never its text", async () => {
    expect((await metadata.call("get_note_metadata", { path: backups })).data).toEqual({
      path: backups,
      filename: "backups.md",
      tier: "working",
      category: "decision-record",
      source: "me",
      created: "2026-03-04",
      expires: "never",
      owner_agent: "ops",
      body_size: 41,
      last_indexed_at: expect.any(String),
      archived_at: null,
      file_sha: expect.stringMatching(/^[0-9a-f]{64}$/),
      tags: ["disks", "ops"],
    });
    expect((await metadata.call("get_note_metadata", { path: "/etc/passwd" })).data).toEqual({
      ok: false,
      error: "not found",
    });
  });

  test("says when a note was archived", async () => {
    await home.cli("run", "archive");
    expect((await metadata.call("get_note_metadata", { path: backups })).data.archived_at).toMatch(/^20/);
  });

  test("counts by a field", async () => {
    expect((await metadata.call("count_by", { field: "tier" })).data).toEqual({
      working: 2,
      distilled: 1,
      "(null)": 2,
    });
    expect((await metadata.call("count_by", { field: "category", tier: "working" })).data).toEqual({
      "decision-record": 1,
      "transient-finding": 1,
    });
  });
});

test("full text gives rows with a snippet, within the filters", async () => {
  const rows = async (input: object) =>
    (await fulltext.call("search_memory_fulltext", { query: "snapshot", ...input })).data.result;
  expect(await rows({ max_results: 999 })).toMatchObject([
    {
      index: "claude-memory",
      path: backups,
      title: "Backups",
      category: "decision-record",
      tier: "working",
      created: "2026-03-04",
      snippet: expect.stringContaining("02:30"),
      score: expect.any(Number),
    },
  ]);
  for (const input of [{ tier: "session" }, { created_before: "2026-03-03" }, { created_after: "2026-03-05" }])
    expect(await rows(input)).toEqual([]);
});

describe("semantic", () => {
  test("finds a note that shares no word with the query, at a line that get accepts", async () => {
    const [first] = await byMeaning("dog doctor appointment");
    expect(first).toMatchObject({
      file: "memory/vet.md",
      docid: expect.stringMatching(/^#[0-9a-f]{6}$/),
      context: null,
      line: 5,
    });
    expect(first.score).toBeLessThanOrEqual(1);
    for (const file of [`${first.file}:5:1`, `${first.docid}:5`])
      expect((await semantic.call("get", { file })).text).toBe(`5: ${first.snippet}`);
  });

  test("counts the first search double, and keeps to collections and minScore", async () => {
    const ask = async (words: string[], more = {}) =>
      (await semantic.call("query", { searches: words.map((query) => ({ type: "lex", query })), ...more })).data
        .results;
    expect(await ask(["tomatoes", "puppy"])).toMatchObject([
      { file: "garden/beds/north.md", context: "Garden notes\n\nBy bed" },
      { file: "memory/vet.md" },
    ]);
    expect(await ask(["puppy", "tomatoes"], { limit: 1 })).toMatchObject([{ file: "memory/vet.md" }]);
    expect(await ask(["tomatoes"], { collections: ["attic"] })).toMatchObject([{ file: "attic/old.md" }]);
    expect(await ask(["tomatoes", "puppy"], { minScore: 0.99 })).toEqual([]);
  });

  test("reads several notes, skips large ones, and suggests near misses", async () => {
    expect(
      (await semantic.call("multi_get", { pattern: "memory/**/*.md", maxBytes: 45, lineNumbers: false })).data,
    ).toMatchObject({
      notes: [{ title: "Tax" }, { title: "Backups" }],
      skipped: [expect.stringContaining("vet.md")],
    });
    expect((await semantic.call("multi_get", { pattern: "vet.md, garden/beds/north.md" })).text).toMatch(
      /puppy.*1: Tomatoes/s,
    );
    expect(await semantic.call("get", { file: "backup.md" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("memory/shared/backups.md"),
    });
  });

  test("has a status, a health route and a plain query route", async () => {
    const { data } = await semantic.call("status");
    expect(data).toMatchObject({ totalDocuments: 5, needsEmbedding: 0, hasVectorIndex: true });
    expect(data.collections).toContainEqual({
      name: "garden",
      path: join(home.path, "garden"),
      pattern: "**/*.md",
      documents: 1,
      lastUpdated: expect.any(String),
    });
    expect(await (await fetch(`${service.urls.semantic}/health`)).json()).toMatchObject({ status: "ok" });
    const body = JSON.stringify({
      searches: [{ type: "hyde", query: "Income declarations are due in spring." }],
      limit: 1,
    });
    expect(await (await fetch(`${service.urls.semantic}/query`, { method: "POST", body })).json()).toMatchObject({
      results: [{ title: "Tax" }],
    });
  });
});

test("a note that is saved, edited, renamed and deleted shows so in all three, with no command run", async () => {
  const seen = (word: string, meaning: string) =>
    eventually(async () => [
      (await metadata.call("list_notes", { tag: "live" })).data.result.map((row) => row.filename).join(),
      (await fulltext.call("search_memory_fulltext", { query: word })).data.result.map((row) => row.title).join(),
      (await byMeaning(meaning))[0]?.snippet.includes(word) ? (await byMeaning(meaning))[0].file : "",
    ]);
  const path = home.note("sea.md", "A walrus lies on the ice. #live");
  await seen("walrus", "arctic marine mammal").toEqual(["sea.md", "sea", "memory/sea.md"]);
  home.note("sea.md", "A saxophone plays a solo. #live");
  await seen("saxophone", "jazz music").toEqual(["sea.md", "sea", "memory/sea.md"]);
  renameSync(path, path.replace("sea", "band"));
  await seen("saxophone", "jazz music").toEqual(["band.md", "band", "memory/band.md"]);
  rmSync(path.replace("sea", "band"));
  await seen("saxophone", "jazz music").toEqual(["", "", ""]);
});

test("clients of the older SDK and of the newest revision are both answered", async () => {
  const url = new URL(`${service.urls.metadata}/mcp`);
  const [older, newest] = [
    new OlderClient({ name: "t", version: "1" }),
    new Client({ name: "t", version: "1" }, { versionNegotiation: { mode: "auto" } }),
  ];
  await Promise.all([older.connect(new OlderTransport(url)), newest.connect(new StreamableHTTPClientTransport(url))]);
  for (const client of [older, newest]) {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      "list_notes",
      "get_note_metadata",
      "count_by",
    ]);
    expect((await client.callTool({ name: "list_notes", arguments: { tag: "ops" } })).structuredContent).toMatchObject({
      result: [{ path: backups }],
    });
    await client.close();
  }
});

test("every port refuses a foreign Host or Origin", async () => {
  for (const url of Object.values(service.urls)) {
    for (const headers of [{ host: "example.test" }, { origin: "https://example.test" }, { origin: "null" }]) {
      const status = await new Promise((resolve) =>
        request(`${url}/mcp`, { method: "POST", headers }, (reply) => resolve(reply.resume().statusCode)).end(),
      );
      expect(status).toBe(403);
    }
  }
});

test("a server over stdio answers with no service running", async () => {
  const alone = makeHome();
  alone.note("a.md", "walrus");
  const { call } = await mcpClient(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", "fulltext"], env: alone.env }),
  );
  const titles = async () =>
    (await call("search_memory_fulltext", { query: "walrus" })).data.result.map((row) => row.title).sort();
  expect(await titles()).toEqual(["a"]);
  alone.note("b.md", "walrus");
  await eventually(titles).toEqual(["a", "b"]);
});
