import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { bearer } from "../../support/dialects.js";
import { expectFields, forge } from "./forge.js";

const server = await forge();
const { agent, ask, home } = server;

test("an event is found once it is consolidated, as a readable note in its agent's scope", async () => {
  const bot = agent("bot@host:1");
  const added = await bot.post("add", {
    content: "The user prefers dark mode.",
    metadata: { app: "x", _client_id: "me" },
  });
  expect(added).toMatchObject({ id: expect.stringMatching(/^\d+$/), agent_id: "bot@host:1", deduplicated: false });
  expect(Date.parse(added.created_at)).not.toBeNaN();
  expect(await bot.post("add", { content: "The user prefers dark mode." })).toMatchObject({
    id: added.id,
    deduplicated: true,
  });
  expect(await bot.found("q=dark")).toEqual([]);
  expect(await bot.get("stats")).toMatchObject({ hot_count: 1, warm_count: 0, last_consolidation: null });

  expect(await bot.post("consolidate")).toEqual({
    ...{ run_id: expect.stringMatching(/^\d+$/), agent_id: "bot@host:1", hot_rows_processed: 1, warm_rows_created: 1 },
    ...{ consolidation_mode: "concat", status: "complete" },
  });
  const [row] = await bot.get("query?q=dark+mode&explain=true");
  expectFields(row, "id content metadata consolidated_at time_start time_end rank summary occurred_at context_signals");
  expect(row).toMatchObject({ id: added.id, content: "The user prefers dark mode.", epistemic_status: "provisional" });
  expect(row.metadata).toEqual({ app: "x" });
  expectFields(row.explanation[0], "name weight detail");
  const stats = await bot.get("stats");
  expectFields(stats, "agent_id cold_count entity_count relationship_count reflection_count last_seen");
  expect(stats).toMatchObject({ hot_count: 0, warm_count: 1, last_consolidation: expect.any(String) });
  expect(await agent("other").found("q=dark")).toEqual([]);

  const token = await bearer(home, { agent: "bot@host:1" });
  const [hit] = (await server.post("search", { query: "dark mode", mode: "keyword" }, token)).body.hits;
  expect(readFileSync(hit.path, "utf8")).toMatch(/tier: working.*\nThe user prefers dark mode\.\n$/s);
});

test("headers name the namespace and the session, and the body beats them", async () => {
  const work = agent("spaces", { "x-memforge-namespace": "work", "x-memforge-session-id": "laptop" });
  const { id: inWork } = await work.post("add", { content: "Kiwi at work." });
  const { id: inNull } = await work.post("add", { content: "Kiwi elsewhere.", namespace: "null" });
  const listed = await server.post("listMemories", {
    agent: "spaces",
    project: "work",
    session: "laptop",
    exactScope: true,
  });
  expect(listed.body.total).toBe(1);
  expect(await work.post("consolidate")).toMatchObject({ hot_rows_processed: 1 });
  expect(await work.found("q=kiwi")).toEqual([inWork]);
  expect(await agent("spaces").found("q=kiwi")).toEqual([]);
  await work.post("consolidate", { namespace: "null", target_namespace: "default" });
  expect(await agent("spaces").found("q=kiwi")).toEqual([inNull]);
  expect([(await work.get("stats")).warm_count, (await agent("spaces").get("stats")).warm_count]).toEqual([1, 2]);
});

test("times, decay, budgets and feedback shape a query", async () => {
  const bot = agent("times");
  const [old, recent] = await bot.learn(
    { content: "Otter otter otter sighting.", occurred_at: Date.parse("2024-01-02T03:04:05Z") },
    { content: `${"Nothing of note happened. ".repeat(60)}An otter swam past.`, occurred_at: new Date().toISOString() },
  );
  expect(await bot.found("q=otter&before=2025-01-01")).toEqual([old]);
  expect(await bot.found("q=otter&after=2025-01-01T00:00:00Z")).toEqual([recent]);
  expect(await bot.found("q=otter&decay=0.5")).toEqual([recent, old]);
  const contents = async (query: string) =>
    (await bot.get(`query?q=otter&mode=code&${query}`)).map((row: any) => row.content);
  expect((await contents("max_tokens=20")).join("").length).toBeLessThanOrEqual(80);
  expect((await contents("snippet_tokens=10")).map((text: string) => text.length <= 40)).toEqual([true, true]);

  const line = await bot.get("timeline");
  expect(line.map((row: any) => row.id)).toEqual([old, recent]);
  expectFields(line[0], "id content metadata time_start time_end consolidated_at access_count");
  expect(line[0].time_start).toBe("2024-01-02T03:04:05.000Z");
  expect(await bot.get("timeline?from=2025-01-01")).toHaveLength(1);

  const praise = { retrieval_ids: [Number(old), "7"], outcome: "positive", metadata: ["tag"] };
  expect(await bot.post("feedback", praise)).toEqual({ agent_id: "times", updated: 1, outcome: "positive" });
  await bot.post("feedback", praise);
  expect(await bot.found("q=otter&epistemic=only_established")).toEqual([old]);
  expect(await agent("other").post("feedback", praise)).toMatchObject({ updated: 0 });
});

test("hints, also as the guide sends them, set importance and supersede", async () => {
  const bot = agent("hinted");
  const [first] = await bot.learn("The office is in Leeds.", { content: "A trifle.", hints: { importance: 0.05 } });
  const [second] = await bot.learn({ content: "The office is in York.", hints: { supersedes: first } });
  const [third] = await bot.learn({
    content: "The office is in Bath.",
    metadata: { supersedesId: second, hints: { importance: 0.9, entities: ["head office"] } },
  });
  expect(await bot.found("q=office")).toEqual([third]);
  expect(await bot.get("entities?q=head")).toMatchObject([{ name: "head office", memory_ids: [third] }]);

  const resumed = await bot.get("resume");
  expectFields(resumed, "agent_id time_since_last_activity_ms active_procedures open_contradictions");
  expectFields(resumed, "recent entities procedures latestReflection");
  expect(resumed.top_memories[0]).toMatchObject({ id: third, importance: 0.9, consolidated_at: expect.any(String) });
  expect(resumed.memory_health).toEqual({
    total_memories: 2,
    avg_importance: expect.closeTo(0.475),
    avg_confidence: 0.5,
  });
  const health = await bot.get("health");
  expectFields(
    health,
    `agent_id avg_importance avg_confidence memories_below_revision revision_velocity_24h
    retrieval_count_24h contradiction_rate stale_memory_count avg_staleness knowledge_gap_count_7d`,
  );
  expect(health).toMatchObject({ total_memories: 2, memories_below_eviction: 1, knowledge_stability_pct: 100 });
});

test("clear moves everything to the cold tier, and restore brings a row back warm", async () => {
  const bot = agent("cleared");
  const [warm] = await bot.learn("Warm walnut.");
  const { id: hot } = await bot.post("add", { content: "Hot hazelnut." });
  expect(await bot.post("clear")).toEqual({ agent_id: "cleared", hot_archived: 1, warm_archived: 1 });
  expect(await bot.get("stats")).toMatchObject({ hot_count: 0, warm_count: 0, cold_count: 2 });
  const { rows, total } = await bot.get("cold?q=HAZEL");
  expectFields(rows[0], "agent_id source_id metadata archived_at original_created_at");
  expect({ total, ...rows[0] }).toMatchObject({ total: 1, id: hot, source_table: "hot_tier", namespace: "default" });
  expect(await bot.get("cold?source_table=warm_tier")).toMatchObject({ rows: [{ id: warm }] });
  expect(await bot.get("cold?offset=2")).toEqual({ rows: [], total: 2 });
  expect(await bot.get("cold?to=2020-01-01")).toEqual({ rows: [], total: 0 });

  expect((await agent("other").raw("POST", "restore", { cold_id: hot })).status).toBe(404);
  expect(await bot.post("restore", { cold_id: hot })).toEqual({
    warm_tier_id: hot,
    cold_tier_id: hot,
    content: "Hot hazelnut.",
  });
  await bot.post("restore", { cold_id: Number(warm), namespace: "nuts" });
  expect([await bot.found("q=hazelnut"), await bot.found("q=walnut&namespace=nuts")]).toEqual([[hot], [warm]]);
});

test("a secret is masked, and the reply says so", async () => {
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const bot = agent("leaky");
  const { classification } = await bot.post("add", { content: `The token is ${secret}` });
  expect(classification).toEqual({ sensitivity: "restricted", findings_count: 1, redacted: true });
  await bot.post("consolidate");
  expect(JSON.stringify(await bot.get("timeline"))).not.toContain(secret);
});

test.each([
  [400, "POST", "/memory/a/add", {}],
  [400, "POST", "/memory/a/add", "{"],
  [400, "POST", "/memory/a/add", []],
  [400, "POST", "/memory/a%20b/add", { content: "x" }],
  [400, "POST", "/memory/a/add", { content: "x", namespace: "-x" }],
  [400, "POST", "/memory/a/add", { content: "x", outcome_type: "odd" }],
  [400, "POST", "/memory/a/feedback", { retrieval_ids: [], outcome: "positive" }],
  [400, "POST", "/memory/a/restore", { cold_id: "abc" }],
  [400, "POST", "/memory/a/import", {}],
  [400, "POST", "/memory/a/dreams", { output_mode: "new_namespace" }],
  [400, "POST", "/memory/times/reflect", {}],
  [400, "POST", "/memory/times/meta-reflect", {}],
  [400, "GET", "/memory/a/query"],
  [400, "GET", "/memory/a/query?q=x&limit=201"],
  [400, "GET", "/memory/a/query?q=x&after=soon"],
  [400, "GET", "/memory/a/graph?entity=x&depth=6"],
  [403, "POST", "/admin/config/reload", {}],
  [404, "GET", "/memory/nobody/stats"],
  [404, "GET", "/memory/a/dreams/00000000-0000-4000-8000-000000000000"],
  [404, "GET", "/nothing"],
  [400, "POST", "/memory/a/dreams", { source: "anthropic" }],
  [400, "POST", "/memory/a/anthropic/push", {}],
  [400, "GET", "/memory/a/explain"],
  [404, "GET", "/memory/a/explain?warm_id=12"],
  [501, "GET", "/memory/a/drift"],
  [501, "POST", "/pool", {}],
])("%i in the envelope for %s %s %j", async (status, method, path, body?: unknown) => {
  expect(await ask(method, path, body)).toMatchObject({ status, body: { ok: false, error: expect.any(String) } });
});

test("ids are safe numbers that outlast the index, for notes written by hand too", async () => {
  home.note("by-hand.md", "---\nscope: {agent: steady}\n---\nPlums ripen in August.\n");
  await server.indexes.refresh();
  const bot = agent("steady");
  await bot.learn("Plums are purple.");
  const ids = (await bot.found("q=plums")).sort();
  expect(ids.map((id: string) => Number.isSafeInteger(Number(id)))).toEqual([true, true]);
  rmSync(home.settings.paths.index, { recursive: true });
  await server.indexes.guarded(() => server.indexes.refresh());
  expect((await bot.found("q=plums")).sort()).toEqual(ids);
  expect(await bot.post("feedback", { retrieval_ids: ids, outcome: "neutral" })).toMatchObject({ updated: 2 });
});
