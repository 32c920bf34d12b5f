import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { bearer, servedAs, toolsOf } from "../support/dialects.js";
import { type Home, makeHome, snapshot } from "../support/home.js";

const ADA = { tenantId: "acme", appId: "shop", actorId: "ada" };
const SECRET = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;
const ISO = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/);
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const seen = (text: string, more: object = {}) => ({
  ...ADA,
  memoryType: "fact",
  text,
  source: { sourceType: "chat" },
  ...more,
});

async function core(home?: Home) {
  const server = await servedAs("memory-core", home);
  const api = (route: string, body?: unknown, headers?: Record<string, string>) =>
    server.ask("POST", `/v1/memory/${route}`, body, headers);
  const send = async (route: string, body?: object) => {
    const reply = await api(route, body);
    expect(reply.status, JSON.stringify(reply.body)).toBe(200);
    return reply.body;
  };
  const ingest = (...observations: object[]) => send("ingest", { observations });
  const found = async (query: string, filters: object = ADA) =>
    (await send("search", { query, filters, limit: 100 })).hits.map(({ memory }: any) => memory.text).sort();
  return { ...server, api, send, ingest, found };
}

it("answers its probes, with a request id", async () => {
  const { ask } = await core(makeHome({ auth: { required: true } }));
  const health = await ask("GET", "/health", undefined, { "x-request-id": "r-1" });
  expect(health.body).toEqual({ ok: true, service: "memory-core", timestamp: ISO });
  expect(health.headers.get("x-request-id")).toBe("r-1");
  expect((await ask("GET", "/ready")).body).toMatchObject({ ok: true, provider: { ok: true } });
  expect((await ask("POST", "/v1/memory/compact")).headers.get("x-request-id")).toMatch(/^[\w-]{36}$/);
});

describe("ingest", () => {
  it("stores a whole record as a note that our API finds for a caller with that scope", async () => {
    const { ingest, post, home } = await core();
    const source = { sourceType: "chat", sourceId: "17", sourceSessionId: null, metadata: { turn: 3 } };
    const metadata = { floor: 2, zip: "007", vip: true, nested: { list: [1, null] } };
    const { records, ...counts } = await ingest(
      seen("  Ada  takes\nher tea black ", { source, metadata, threadId: null }),
    );
    expect(counts).toEqual({ created: 1, updated: 0 });
    expect(records).toEqual([
      {
        ...{
          ...ADA,
          id: expect.stringMatching(/^mem_\d{13}_[a-z0-9]{8}$/),
          spaceId: "ada",
          threadId: null,
          scope: "actor",
        },
        ...{
          memoryType: "fact",
          text: "Ada takes her tea black",
          summary: "Ada takes her tea black",
          source,
          metadata,
        },
        ...{ confidence: 0.7, importance: 0.5, status: "active", decayPolicy: { kind: "time", ttlDays: 180 } },
        ...{ firstSeenAt: ISO, lastSeenAt: ISO, createdAt: ISO, updatedAt: ISO },
        stats: { selectedCount: 0, positiveCount: 0, negativeCount: 0 },
      },
    ]);
    const hits = async (user: string) =>
      (await post("search", { query: "tea" }, await bearer(home, { tenant: "acme", user }))).body.hits;
    expect(readFileSync((await hits("ada"))[0].path, "utf8")).toContain("---\nAda takes her tea black\n");
    expect(await hits("grace")).toEqual([]);
  });

  it("redacts before it cuts", async () => {
    const { ingest, home } = await core();
    const more = {
      summary: `${"s ".repeat(93)}${SECRET}`,
      metadata: { note: SECRET },
      source: { sourceType: "x", sourceId: SECRET },
    };
    const [record] = (await ingest(seen(`${"word ".repeat(196)}${SECRET} and more`, more))).records;
    expect([record.text.length, record.summary.length]).toEqual([1000, 200]);
    expect(JSON.stringify(snapshot(home.path))).not.toContain(SECRET.slice(0, 12));
  });

  it("merges duplicates: in a batch, from another thread, and at the same moment", async () => {
    const { ingest, found } = await core();
    const first = await ingest(
      seen("Ada likes tea", { importance: 0.9, metadata: { a: 1 }, threadId: "t1", observedAt: daysAgo(5) }),
      seen("ADA LIKES TEA", { confidence: 0.95, metadata: { b: 2 }, observedAt: daysAgo(4) }),
      seen("Ada likes tea", { memoryType: "preference" }),
    );
    expect(first).toMatchObject({ created: 2, updated: 1, records: [{}, { memoryType: "preference" }, {}] });
    const again = await ingest(seen("ada likes tea", { threadId: "t2", metadata: { a: 3 } }));
    const { id, firstSeenAt } = first.records[0];
    const kept = { id, firstSeenAt, text: "Ada likes tea", threadId: "t1", importance: 0.9, confidence: 0.95 };
    expect(again).toMatchObject({ created: 0, updated: 1, records: [{ ...kept, metadata: { a: 3, b: 2 } }] });
    expect(again.records[0].lastSeenAt > daysAgo(1)).toBe(true);
    await Promise.all(["t1", "t2", "t3"].map((threadId) => ingest(seen("Coffee is for guests", { threadId }))));
    expect(await found("coffee guests")).toContain("Coffee is for guests");
    expect((await found("coffee guests")).filter((text: string) => text.startsWith("Coffee"))).toHaveLength(1);
  });
});

it("names each field at fault, and stores nothing of a bad batch", async () => {
  const { api, ask, found } = await core();
  const address = ["memoryId", "tenantId", "appId", "actorId"];
  const bad = {
    ...{ tenantId: "", memoryType: "mood", text: "abc", source: {}, scope: "world" },
    confidence: 2,
    importance: -1,
  };
  const cases: [string, object, string[]][] = [
    ["ingest", { observations: [] }, ["observations"]],
    ["ingest", { observations: [{}] }, ["tenantId", "appId", "actorId", "memoryType", "text", "source"]],
    [
      "ingest",
      { observations: [seen("A good one"), seen("", bad)] },
      ["tenantId", "memoryType", "text", "source.sourceType", "scope", "confidence", "importance"],
    ],
    [
      "ingest",
      { observations: [seen("Some text", { decayPolicy: { ttlDays: 0.5 }, observedAt: "today" })] },
      ["decayPolicy.kind", "decayPolicy.ttlDays", "observedAt"],
    ],
    ["ingest", { observations: [seen("Some text", { scope: "thread", spaceId: "team" })] }, ["threadId"]],
    [
      "ingest",
      { observations: [seen("A good one"), seen("Some text", { metadata: { big: "x".repeat(20_000) } })] },
      ["metadata"],
    ],
    ["search", {}, ["query", "filters"]],
    [
      "search",
      { query: "x", filters: {}, limit: 101, minScore: 2 },
      ["filters.tenantId", "filters.appId", "limit", "minScore"],
    ],
    [
      "context",
      { budget: { maxItems: 31, maxChars: 20_001 } },
      ["query", "filters", "budget.maxItems", "budget.maxChars"],
    ],
    ["feedback", {}, ["memoryId", "signal"]],
    ["get", {}, address],
    ["status", { status: "active" }, [...address, "status"]],
    ["supersede", {}, [...address, "newText"]],
  ];
  for (const [route, body, paths] of cases) {
    const reply = await api(route, body);
    expect(reply).toMatchObject({ status: 400, body: { message: expect.any(String) } });
    const named = reply.body.errors.map(({ path }: any) => path.replace(/^observations\.\d\./, ""));
    expect(named.sort()).toEqual(paths.toSorted());
  }
  expect((await ask("GET", "/v1/memory/search")).body.errors).toHaveLength(3);
  expect(await api("ingest", "{")).toMatchObject({ status: 400, body: { message: expect.any(String) } });
  expect(await found("good one")).toEqual([]);
});

it("searches by each filter, over POST and GET", async () => {
  const { ingest, found, ask, send } = await core();
  await ingest(
    seen("tea one", { threadId: "t1", metadata: { cups: 2 } }),
    seen("tea two", { memoryType: "episode", scope: "app", metadata: { cups: "2" } }),
    seen("tea three", { actorId: "grace" }),
    seen("tea four", { appId: "blog" }),
    seen("tea five", { tenantId: "other" }),
  );
  expect(await found("tea")).toEqual(["tea one", "tea two"]);
  expect(await found("tea", { ...ADA, actorId: undefined })).toEqual(["tea one", "tea three", "tea two"]);
  for (const filter of [{ threadId: "t1" }, { memoryTypes: ["fact"] }, { scope: ["actor"] }, { metadata: { cups: 2 } }])
    expect(await found("tea", { ...ADA, ...filter })).toEqual(["tea one"]);
  expect((await send("search", { query: "tea", filters: ADA, minScore: 1 })).count).toBe(0);
  const { body } = await ask("GET", `/v1/memory/search?q=tea&${new URLSearchParams(ADA)}&types=goal,episode&limit=5`);
  expect(body).toMatchObject({ count: 1, hits: [{ memory: { text: "tea two" }, score: expect.any(Number) }] });
  expect(body.hits[0].reasons[0]).toBeTypeOf("string");
});

it("lets scope decide who sees a record, once a space is named", async () => {
  const { ingest, found, send } = await core();
  const scopes = ["actor", "app", "tenant", "thread", "workspace"];
  const { records } = await ingest(
    ...scopes.map((scope) => seen(`tea ${scope}`, { scope, spaceId: "team", threadId: "t1" })),
  );
  const reader = { ...ADA, spaceId: "team", accessThreadId: "t1" };
  const cases: [object, string[]][] = [
    [{}, scopes],
    [{ accessThreadId: "t2" }, ["actor", "app", "tenant", "workspace"]],
    [{ appId: "blog" }, ["actor", "tenant", "thread", "workspace"]],
    [{ actorId: "grace" }, ["app", "tenant", "workspace"]],
    [{ spaceId: "elsewhere" }, ["tenant"]],
    [{ tenantId: "other" }, []],
  ];
  for (const [change, visible] of cases) {
    expect(await found("tea", { ...reader, ...change })).toEqual(visible.map((scope) => `tea ${scope}`));
    for (const { id: memoryId, scope } of records)
      expect((await send("get", { ...reader, ...change, memoryId })).memory !== null).toBe(visible.includes(scope));
  }
  await ingest(seen("tea forged", { spaceId: "team", metadata: { memory_core_scope: "tenant" } }));
  expect(await found("tea", { ...reader, spaceId: "elsewhere" })).toEqual(["tea tenant"]);
});

it("builds a profile, and a context within its budget", async () => {
  const { ingest, ask, send } = await core();
  const long = (nth: number) => seen(`Parcel ${nth} ${"goes by rail and then by road ".repeat(6)}`);
  await ingest(seen("Likes parcels wrapped", { memoryType: "preference" }), ...[1, 2, 3, 4].map(long));
  const { body: profile } = await ask("GET", "/v1/memory/profile/acme/shop/ada");
  expect(profile).toMatchObject({ ...ADA, count: 5, byType: { preference: ["Likes parcels wrapped"], goal: [] } });
  expect([Object.keys(profile.byType).length, profile.byType.fact.length]).toEqual([10, 4]);
  const context = await send("context", { query: "by rail", filters: ADA, budget: { maxChars: 1 } });
  expect(context).toMatchObject({
    profileSummary: profile.summary,
    totalMemories: 2,
    processingTime: expect.any(Number),
  });
  expect(context.contextText).toMatch(
    /^KNOWN ACTOR PROFILE:\nPreferences:\n- Likes.*\nFacts:\n(- Parcel.*\n){3}\nRELEVANT MEMORIES:(\n- \[fact\] .{120}){2}$/,
  );
  expect(Object.keys(context.selectedMemories[0])).toEqual(["id", "memoryType", "text", "score", "reasons"]);
  const anyone = await send("context", {
    query: "by rail",
    filters: { ...ADA, actorId: undefined },
    budget: { maxItems: 1 },
  });
  expect(anyone.contextText).toMatch(/^RELEVANT MEMORIES:\n.*$/);
});

it("decays from the last sighting, which feedback resets, and compacts", async () => {
  const { ingest, found, send, post } = await core();
  const decaying = (kind: string, days: number) =>
    seen(`tea ${kind} ${days}`, { decayPolicy: { kind, ttlDays: 10 }, observedAt: daysAgo(days) });
  const { records } = await ingest(
    decaying("time", 9),
    decaying("time", 11),
    decaying("inactivity", 11),
    decaying("none", 900),
  );
  expect(await found("tea")).toEqual(["tea none 900", "tea time 9"]);
  const memoryId = records[0].id;
  for (const body of [
    { signal: "selected" },
    { signal: "positive", tenantId: "acme", appId: "shop" },
    { signal: "negative", ...ADA },
  ])
    expect(await send("feedback", { memoryId, ...body })).toEqual({ updated: true });
  for (const body of [{ memoryId: "unknown" }, { memoryId: records[1].id }, { memoryId, tenantId: "other" }])
    expect(await send("feedback", { signal: "positive", ...body })).toEqual({ updated: false });
  const { memory } = await send("get", { ...ADA, memoryId });
  expect(memory.stats).toEqual({ selectedCount: 1, positiveCount: 1, negativeCount: 1 });
  const [renewed] = (await post("listMemories", { tenant: "acme" })).body.memories;
  expect(renewed.expires > daysAgo(-9)).toBe(true);
  expect(await send("compact")).toEqual({ archivedExpired: 2, archivedSuperseded: 0 });
  expect(await send("compact")).toEqual({ archivedExpired: 0, archivedSuperseded: 0 });
});

it("archives and supersedes, in one call or as older clients do", async () => {
  const { ingest, found, send, post } = await core();
  const [home, desk, car] = (
    await ingest(
      seen("Lives in Lisbon", { memoryType: "profile", importance: 0.8 }),
      seen("Lives at desk 4"),
      seen("Lives in a car"),
    )
  ).records;
  expect(await send("supersede", { ...ADA, memoryId: home.id, newText: "lives in  LISBON" })).toMatchObject({
    updated: false,
    failure: "identical",
  });
  const moved = await send("supersede", { ...ADA, memoryId: home.id, newText: "Lives in Porto", reason: null });
  expect(moved).toMatchObject({ updated: true, atomic: true, created: true, partial: false });
  expect(moved.replacement).toMatchObject({
    memoryType: "profile",
    importance: 0.8,
    metadata: { supersedes: home.id },
  });
  expect((await send("supersede", { ...ADA, memoryId: home.id, newText: "Lives in Faro" })).updated).toBe(false);

  const [{ id: supersededBy }] = (await ingest(seen("Lives at desk 9"))).records;
  const retired = await send("status", { ...ADA, memoryId: desk.id, status: "superseded", metadata: { supersededBy } });
  expect(retired).toMatchObject({
    updated: true,
    record: { id: desk.id, status: "superseded", metadata: { supersededBy } },
  });
  const archive = { ...ADA, memoryId: car.id, status: "archived", metadata: { forgottenReason: null } };
  expect(await send("status", { ...archive, actorId: "grace" })).toEqual({ updated: false, record: null });
  expect((await send("status", archive)).record.status).toBe("archived");
  expect(await send("get", archive)).toEqual({ memory: null });
  expect(await found("lives")).toEqual(["Lives at desk 9", "Lives in Porto"]);
  expect((await post("listMemories", { status: "superseded" })).body.total).toBe(2);

  const elsewhere = {
    ...ADA,
    appId: "blog",
    spaceId: "ada",
    memoryId: moved.replacement.id,
    newText: "Lives in Lisbon",
  };
  expect(await send("supersede", elsewhere)).toMatchObject({ updated: true, atomic: false });
  expect(await send("compact")).toEqual({ archivedExpired: 0, archivedSuperseded: 3 });
  expect(await found("lives", { ...ADA, spaceId: "ada" })).toEqual(["Lives at desk 9", "Lives in Lisbon"]);
});

it("takes its own keys and our tokens, in either header", async () => {
  const home = makeHome();
  home.env.MEMORY_CORE_API_KEYS = "first, second";
  const { api } = await core(home);
  const search = { query: "tea", filters: ADA };
  expect(await api("search", search)).toMatchObject({ status: 401, body: { message: expect.any(String) } });
  const graces = await api(
    "ingest",
    { observations: [seen("Grace's tea", { actorId: "grace" })] },
    { "x-api-key": "second" },
  );
  expect((await api("search", search, { authorization: "Bearer first" })).status).toBe(200);
  const ada = {
    "x-api-key": (await bearer(home, { tenant: "acme", user: "ada", ratePerMinute: 5 })).authorization.slice(7),
  };
  expect((await api("search", { query: "tea", filters: { ...ADA, actorId: undefined } }, ada)).body.count).toBe(0);
  expect((await api("feedback", { memoryId: graces.body.records[0].id, signal: "negative" }, ada)).body.updated).toBe(
    false,
  );
  expect((await api("search", { query: "tea", filters: { ...ADA, actorId: "grace" } }, ada)).status).toBe(403);
  for (const change of [{ tenantId: "other" }, { scope: "tenant" }])
    expect((await api("ingest", { observations: [seen("Planted", change)] }, ada)).status).toBe(403);
  const limited = await api("search", search, ada);
  expect(limited).toMatchObject({ status: 429, body: { limitPerMin: 5 } });
  expect(Number(limited.headers.get("retry-after"))).toBeGreaterThan(0);
});

describe("its tools", () => {
  const identity = { MEMORY_TENANT_ID: "acme", MEMORY_APP_ID: "shop", MEMORY_ACTOR_ID: "ada", MEMORY_THREAD_ID: "t1" };

  it("will not start without an identity", async () => {
    expect((await makeHome().cli("mcp", "--compat", "memory-core")).stderr).toContain(
      "Set MEMORY_TENANT_ID, MEMORY_APP_ID",
    );
  });

  it.each(["here", "at MEMORY_CORE_URL"])("work on the notes %s", async (where) => {
    const { url, home, found } = await core();
    const { client, call } = await (where === "here"
      ? toolsOf("memory-core", home, identity)
      : toolsOf("memory-core", makeHome(), { ...identity, MEMORY_CORE_URL: url }));
    const idIn = ({ text }: { text: string }) => /id=(\S+)$/.exec(text)?.[1];
    expect((await client.listTools()).tools).toHaveLength(6);
    const first = idIn(await call("remember", { text: "Ada takes tea", type: "preference", scope: "thread" }));
    expect((await call("recall", { query: "tea" })).text).toMatch(
      new RegExp(`^1\\. \\[preference\\] Ada takes tea .*score.* id=${first}$`),
    );
    expect((await call("feedback", { memoryId: first, signal: "useful" })).isError).toBe(false);
    expect((await call("supersede", { memoryId: first, newText: "Ada takes tea" })).isError).toBe(true);
    const memoryId = idIn(await call("supersede", { memoryId: first, newText: "Ada takes coffee" }));
    expect((await call("build_context", { query: "coffee" })).text).toContain("- [preference] Ada takes coffee");
    expect(await found("takes")).toEqual(["Ada takes coffee"]);
    expect((await call("forget", { memoryId })).isError).toBe(false);
    expect((await call("forget", { memoryId })).isError).toBe(true);
    expect((await call("remember", { text: "Ada is tall", type: "profile" })).isError).toBe(true);
  });
});
