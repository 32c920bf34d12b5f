import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { bearer, servedAs, toolsOf } from "../support/dialects.js";
import { type Home, makeHome, snapshot } from "../support/home.js";

const hasClient = spawnSync("python3", ["-c", "import loop_memory"]).status === 0;
const python = (home: Home, script: string, ...args: string[]) =>
  promisify(execFile)("python3", [join(import.meta.dirname, script), ...args], { env: home.env });

const SECRET = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;
const DAY = 86_400;
const daysAgo = (days: number) => Math.round(Date.now() / 1000) - days * DAY;

async function loop(home?: Home) {
  const server = await servedAs("loop-memory", home);
  const api = (method: string, path: string, body?: unknown, headers?: Record<string, string>) =>
    server.ask(method, `/api/v1/${path}`, body, headers);
  const get = async (path: string) => (await api("GET", path)).body;
  const send = async (path: string, body: object = {}) => (await api("POST", path, body)).body;
  const texts = async (query = "") => (await get(`memories${query}`)).memories.map(({ text }: any) => text);
  return { ...server, api, get, send, texts };
}

describe.skipIf(!hasClient && !process.env.CI)("with the loop-memory package", () => {
  it("passes its own client's scenario", async () => {
    const { url, home, logged } = await loop();
    const { stdout } = await python(home, "loop_memory_scenario.py", url, "--stillroom");
    expect(Object.keys(JSON.parse(stdout))).toContain("POST /api/v1/cognitive/audit/revert");
    expect(logged.filter((line) => /Error/.test(line))).toEqual([]);
  });

  it("imports a database that it made, and a second time changes nothing", async () => {
    const home = makeHome();
    const file = join(home.path, "loop.db");
    const ids = JSON.parse((await python(home, "loop_memory_database.py", file, SECRET)).stdout);
    const imported = async () => JSON.parse((await home.cli("import", file, "--json")).stdout);
    expect(await imported()).toMatchObject({ imported: 6, errors: [] });
    const notes = snapshot(join(home.path, ".claude/memory"));
    expect(await imported()).toMatchObject({ imported: 0, unchanged: 6, errors: [] });
    expect(snapshot(join(home.path, ".claude/memory"))).toEqual(notes);
    expect(JSON.stringify(notes)).not.toContain(SECRET);

    const { get, send, api, texts, post } = await loop(home);
    const [memory] = (await get("memories?external_id=db")).memories;
    expect(memory).toMatchObject({ id: ids.database, kind: "decision", importance: 0.9, tags: ["db"], user_id: "ada" });
    expect(memory).toMatchObject({ session_id: "s1", created_at: 1_700_000_000 });
    expect((await post("getMemory", { id: ids.database })).body.feedback.up).toBe(1);
    expect(await texts("?q=office")).toEqual(["The office is in Porto"]);
    expect((await get("recall?q=releases")).wiki).toMatchObject([{ slug: "release-days", summary: "When we ship" }]);
    expect((await get("graph/subgraph?q=Billing")).edges).toContainEqual(expect.objectContaining({ kind: "uses" }));
    const repeat = { text: "Billing runs on Postgres 17", external_id: "db", agent_id: "scout", user_id: "ada" };
    expect((await send("memories", repeat)).id).toBe(ids.database);
    await api("DELETE", `memories/${ids.database}`);
    expect(await imported()).toMatchObject({ imported: 0, kept: 1 });
  });
});

it("stores a readable, redacted note that our API finds for a caller with that scope", async () => {
  const { send, post, home } = await loop();
  const memory = await send("memories", {
    text: ` Deploy with ${SECRET} `,
    user_id: "ada",
    importance: 7,
    source: null,
  });
  expect(memory).toEqual({
    ...{ id: expect.stringMatching(/^[0-9a-f]{32}$/), kind: "fact", text: expect.stringMatching(/^Deploy with \[red/) },
    ...{
      importance: 1,
      score: 0.65,
      created_at: expect.closeTo(Date.now() / 1000, -2),
      updated_at: expect.any(Number),
    },
    ...{
      tags: [],
      user_id: "ada",
      agent_id: null,
      source: null,
      session_id: null,
      external_id: null,
      subject_key: null,
      superseded_by: null,
    },
  });
  const found = async (user: string) =>
    (await post("search", { query: "deploy" }, await bearer(home, { user }))).body.hits;
  expect(readFileSync((await found("ada"))[0].path, "utf8")).toContain(`---\n${memory.text}\n`);
  expect(await found("grace")).toEqual([]);
});

it("takes a batch item by item, and lists by each filter", async () => {
  const { send, texts } = await loop();
  const items = [
    { text: "First draft", external_id: 7, kind: "episode", session_id: "s1" },
    { text: " " },
    "no object",
    { text: "Second draft", external_id: "7", kind: "fact", session_id: "s2" },
    { text: "Old news", agent_id: "scout", importance: 0.1, created_at: daysAgo(300) },
    { text: "Lapsed", created_at: daysAgo(2), ttl: DAY },
  ];
  const batch = await send("memories:batch", { items });
  expect(batch.count).toBe(6);
  expect(batch.items.slice(1, 4)).toMatchObject([
    { error: expect.stringContaining("text is required"), input: { text: " " } },
    { error: expect.any(String), input: "no object" },
    { id: batch.items[0].id, kind: "episode" },
  ]);
  expect(await texts()).toEqual(["Second draft", "Old news"]);
  for (const query of ["session_id=s2", "kind=episode", "external_id=7", "min_score=0.3", "q=ND+DR", "limit=-4"])
    expect(await texts(`?${query}`), query).toEqual(["Second draft"]);
  expect(await texts("?agent_id=scout")).toEqual(["Old news"]);
});

it("recalls an identity's own memories, those that name none, and distilled pages", async () => {
  const home = makeHome();
  home.note("by hand.md", "The kettle is descaled monthly.");
  home.write(join(home.settings.paths.distilled, "kitchen.md"), "# Kitchen\n\n- The kettle whistles.\n");
  const { send, get, post, api } = await loop(home);
  for (const user_id of ["ada", "grace"]) await send("memories", { text: `The kettle of ${user_id}`, user_id });
  await post("remember", { text: "The kettle of a tenant", tenant: "acme" });
  const found = await get("recall?q=kettle+yesterday&user_id=ada&level=2");
  expect(found.memories.map(({ text }: any) => text).sort()).toEqual([
    "The kettle is descaled monthly.",
    "The kettle of ada",
  ]);
  expect(found).toMatchObject({ query: "kettle yesterday", tokens: ["kettle", "yesterday"], temporal_intent: "past" });
  expect(found.wiki).toMatchObject([{ kind: "wiki", slug: "kitchen", summary: "The kettle whistles.", version: 1 }]);
  expect(await get("recall?q=kettle&include=wiki&mode=legacy")).toMatchObject({ memories: [], mode: "legacy" });
  for (const { id } of found.memories)
    expect((await api("POST", `memories/${id}/feedback`, { value: "ignore" })).body).toMatchObject({ deleted: 1 });
  expect((await get("recall?q=kettle")).memories).toMatchObject([{ user_id: "grace", kind: "memory" }]);
});

it("keeps a token within its scope", async () => {
  const { send, api, home, texts } = await loop();
  const { id } = await send("memories", { text: "Grace likes tea", user_id: "grace", external_id: "k", importance: 0 });
  await send("cognitive/sleep");
  const ada = await bearer(home, { user: "ada" });
  expect((await api("POST", "memories", { text: "Ada likes tea" }, ada)).body.user_id).toBe("ada");
  expect((await api("POST", "memories", { text: "Planted", user_id: "grace" }, ada)).status).toBe(403);
  expect((await api("GET", "recall?q=tea", undefined, ada)).body.memories).toMatchObject([{ user_id: "ada" }]);
  expect((await api("GET", "cognitive/audit", undefined, ada)).body.count).toBe(0);
  for (const path of [`memories/${id}`, "memories?external_id=k&user_id=grace"])
    expect((await api("DELETE", path, undefined, ada)).status).toBe(404);
  await api("POST", "cognitive/sleep", { apply: true }, ada);
  expect(await texts()).toHaveLength(2);
  const reader = await bearer(home, { user: "grace", access: "read" });
  expect((await api("DELETE", `memories/${id}`, undefined, reader)).status).toBe(403);
});

it("dreams: expires the old and useless, keeps the old and important, and chains duplicates", async () => {
  const { send, get, texts } = await loop();
  const items = [
    { text: "Lunch was late", importance: 0.2, created_at: daysAgo(200) },
    { text: "Never drop the ledger table", importance: 1, created_at: daysAgo(199) },
    { text: "backups run nightly", created_at: daysAgo(2) },
    { text: "Backups run nightly." },
  ];
  await send("memories:batch", { items });
  const counts = { considered: 4, expired: 1, kept: 1, superseded: 1, total: 3 };
  expect(await send("dream", { record_audit: false })).toMatchObject({ ...counts, applied: false });
  expect((await get("cognitive/audit")).count).toBe(0);
  expect(await send("dream", { apply: true })).toMatchObject({ ...counts, applied: true });
  expect(await texts()).toEqual(["Backups run nightly.", "Never drop the ledger table"]);
  const { rows } = await get("cognitive/audit?kind=merge&action=applied");
  expect(rows).toMatchObject([{ target_text: "backups run nightly", payload: { other_id: expect.any(String) } }]);
  expect(await send("cognitive/audit/revert", { id: rows[0].id })).toEqual({ ok: true });
  expect(await texts()).toHaveLength(3);
});

it("reports memories that disagree, and leaves them", async () => {
  const { send, texts } = await loop();
  const older = await send("memories", { text: "The API listens on port 8080.", created_at: daysAgo(3) });
  const newer = await send("memories", { text: "The API now listens on port 9090." });
  const { actions } = await send("cognitive/sleep", { merge_threshold: 1 });
  expect(actions).toContainEqual(
    expect.objectContaining({ kind: "contradict", target_id: older.id, payload: { other_id: newer.id } }),
  );
  expect(await texts()).toHaveLength(2);
});

it("answers failures in its own shapes", async () => {
  const { api } = await loop();
  const cases: [number, string, string, unknown?][] = [
    [400, "POST", "memories", {}],
    [400, "POST", "memories", "{"],
    [400, "POST", "memories", { text: "x", importance: "high" }],
    [400, "POST", "memories", { text: "x", created_at: Date.now() }],
    [400, "POST", "memories:batch", { items: Array(501).fill({ text: "x" }) }],
    [400, "POST", "memories/feedback", { value: "up" }],
    [400, "POST", "memories/feedback", { external_id: "k", value: "sideways" }],
    [400, "POST", "graph/edges", { src: "Same", dst: "Same" }],
    [400, "POST", "cognitive/audit/revert", {}],
    [404, "POST", "cognitive/audit/revert", { id: "unknown" }],
    [404, "POST", `memories/${"f".repeat(32)}/feedback`, {}],
    [404, "DELETE", "memories?external_id=unknown"],
    [400, "POST", "export"],
    [501, "POST", "fork"],
  ];
  for (const [status, ...request] of cases)
    expect(await api(...request), request[1]).toMatchObject({ status, body: { detail: expect.any(String) } });
  for (const [method = "", path = ""] of [
    ["GET", "recall"],
    ["GET", "graph/subgraph"],
    ["DELETE", "memories"],
  ])
    expect((await api(method, path)).status).toBe(422);
  const refused = await api("GET", "memories", undefined, { authorization: "Bearer wrong" });
  expect(refused).toMatchObject({ status: 401, body: { error: expect.any(String) } });
});

it("serves its tools over stdio, as the identity in its variables", async () => {
  const home = makeHome();
  home.write(join(home.settings.paths.distilled, "kitchen.md"), "# Kitchen\n\nThe kettle whistles.\n");
  home.note("theirs.md", "---\nscope: {user: grace}\n---\nGrace hides a kettle.\n");
  const { client, call } = await toolsOf("loop-memory", home, { LOOP_MEMORY_USER_ID: "ada" });
  const said = async (name: string, input = {}) => {
    const { text, isError } = await call(name, input);
    expect(isError).toBe(false);
    return text;
  };
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(12);
  expect(tools.find(({ name }) => name === "recall")?.inputSchema.required).toEqual(["query"]);
  const [id] =
    /[0-9a-f]{32}/.exec(await said("remember", { text: "Ada has a kettle", external_id: "k", importance: 0 })) ?? [];
  expect(JSON.stringify(snapshot(join(home.path, ".claude/memory/remembered")))).toContain("user: ada");
  expect(await said("cognitive_sleep")).toContain("low_value, suggest");
  expect(await said("audit", { kind: "low_value" })).toContain(id);
  for (const text of [await said("recall", { query: "kettle" }), await said("recent_memories")]) {
    expect(text).toContain("Ada has a kettle");
    expect(text).not.toContain("Grace");
  }
  for (const name of ["list_wiki", "wiki_summary"]) expect(await said(name)).toContain("slug=kitchen");
  expect(await said("get_wiki", { slug: "kitchen" })).toContain("The kettle whistles.");
  await said("remember_edge", { src: "Kettle", dst: "Mains", kind: "needs" });
  for (const input of [{ query: "Kettle" }, { q: "Kettle" }])
    expect(await said("subgraph", input)).toContain("Kettle needs Mains");
  expect(await said("feedback", { id, value: "up" })).toContain("Recorded up");
  expect(await said("forget", { external_id: "k" })).toContain(id);
  expect(await said("forget", { id })).toContain("not found");
  expect(await said("remember")).toContain("That failed: text");
});

it.skipIf(!hasClient && !process.env.CI)(
  "exchanges bundles with Loop Memory's own store, through its client",
  async () => {
    const { home, url, ask } = await servedAs("loop-memory");
    await python(home, "loop_memory_bundle.py", url, home.path);
    expect((await ask("GET", "/api/memories")).body).toMatchObject([{ external_id: "wheel", agent_id: "potter" }]);
  },
  60_000,
);
