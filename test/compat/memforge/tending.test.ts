import { expect, test, vi } from "vitest";
import { mockChat } from "../../support/mock-chat.js";
import { forge } from "./forge.js";

const LONG_AGO = "2020-01-10T12:00:00Z";
const PATIENCE = { timeout: 60_000, interval: 100 };
const script = { summary: [] as object[], insights: [] as object[], corrected: "" };
const chat = await mockChat(({ system, input }) => {
  if (system.includes("lasts:")) return { json: { lasts: input.includes("metric"), statement: "", sameAs: 0 } };
  if (system.includes("isWrong")) return { json: { isWrong: true, corrected: script.corrected } };
  if (system.includes('"paragraphs"')) return { json: { paragraphs: [{ subject: "", sentences: script.summary }] } };
  return { json: { insights: script.insights, procedures: [] } };
});
const plain = await forge({ ADMIN_TOKEN: "admin" });
const modelled = await forge({ ADMIN_TOKEN: "admin" }, { writer: { url: chat.url } });
const ownId = async (server: typeof plain, agent: string, text: string) =>
  (await server.post("listMemories", { agent })).body.memories.find((memory: any) => memory.text === text).id;

test("hints favour what they match, for one agent, until a sleep has counted them into importance", async () => {
  const [bot, other] = [plain.agent("hinted"), plain.agent("unhinted")];
  const events = [
    { content: "The deploy key for the billing cluster is in the vault.", occurred_at: LONG_AGO },
    "The deploy key for search is in the safe.",
  ];
  const [billing, search] = await bot.learn(...events);
  const [, otherSearch] = await other.learn(...events);
  expect(await bot.found("q=deploy key")).toEqual([search, billing]);

  await bot.post("hints", { temporalAnchor: LONG_AGO });
  expect(await bot.found("q=deploy key&limit=1")).toEqual([billing]);
  await bot.post("hints", { keywords: ["safes"] });
  await other.post("hints", { entities: ["Nobody"] });
  expect((await other.found("q=deploy key"))[0]).toBe(otherSearch);

  await bot.post("sleep");
  const [hit] = await bot.get("query?q=billing&mode=keyword&explain=true");
  expect(hit.explanation.map(({ name }: any) => name)).not.toContain("hints");
  for (const id of [billing, search]) {
    expect(await bot.get(`explain?warm_id=${id}`)).toMatchObject({ importance: 0.6, revision_count: 0 });
  }
}, 90_000);

test("a stated threshold evicts by use, age and feedback, reversibly, and never a pinned memory", async () => {
  const bot = plain.agent("scored");
  const old = (content: string) => ({ content, occurred_at: LONG_AGO });
  const texts = ["Plums ripen late.", "Pears keep well.", "Figs need sun.", "Quince is sour."];
  const [idle, liked] = await bot.learn(...texts.slice(0, 3).map(old), texts[3]);
  for (const outcome of ["positive", "positive", "neutral", "neutral"])
    await bot.post("feedback", { retrieval_ids: [liked], outcome });
  await plain.post("update", { id: await ownId(plain, "scored", texts[2]), pinned: true });

  expect(await bot.post("sleep")).toMatchObject({ phase1_scores_updated: 4, phase2_evicted: 0 });
  expect(await bot.post("sleep", { evictionThreshold: 0.3 })).toMatchObject({ phase2_evicted: 1 });
  expect((await bot.get("timeline")).map(({ content }: any) => content).sort()).toEqual(texts.slice(1).sort());
  await bot.post("restore", { cold_id: idle });
  expect(await bot.found("q=plums")).toEqual([idle]);
}, 90_000);

test("summaries cite their events, hold nothing invented, and leave with them", async () => {
  const events = [
    "The billing deploy failed on Monday.",
    "The billing deploy passed on Friday.",
    "The cache was slow.",
  ];
  const [bare, bot] = [plain.agent("summed"), modelled.agent("summed")];
  const ids = [];
  for (const content of events) {
    await bare.post("add", { content });
    ids.push((await bot.post("add", { content })).id);
  }
  expect(await bare.post("consolidate", { mode: "summarize" })).toMatchObject({
    consolidation_mode: "concat",
    notice: expect.stringContaining("need a language model"),
  });

  const text = "The billing deploy failed on Monday and passed on Friday.";
  script.summary = [
    { text, lessons: [1, 2] },
    { text: "The cache was slow in Redis.", lessons: [3] },
  ];
  expect(await bot.post("consolidate", { mode: "summarize" })).toMatchObject({
    consolidation_mode: "summarize",
    hot_rows_processed: 3,
    warm_rows_created: 4,
  });
  const summaries = async () => (await bot.get("query?q=billing&mode=keyword")).filter((row: any) => row.summary);
  const [summary, ...more] = await summaries();
  expect([summary.content, summary.metadata.source_hot_ids.sort(), more]).toEqual([text, ids.slice(0, 2).sort(), []]);

  await modelled.post("forget", { id: await ownId(modelled, "summed", events[0]) });
  expect(await summaries()).toEqual([]);
}, 60_000);

test("a dream corrects what is contested in its sessions, as its instructions say, and only in known words", async () => {
  const bot = modelled.agent("revised");
  const [wrong, elsewhere] = await bot.learn(
    { content: "Invoices go to Oona, by post.", session_id: "a" },
    { content: "Invoices are due monthly.", session_id: "b" },
    { content: "Invoices are handled by Ravi.", session_id: "b" },
  );
  await bot.post("feedback", { retrieval_ids: [wrong, elsewhere], outcome: "negative" });
  const dream = async (corrected: string) => {
    script.corrected = corrected;
    const { id } = await bot.post("dreams", { session_ids: ["a"], instructions: "Mind who handles things." });
    await vi.waitFor(async () => expect((await bot.get(`dreams/${id}`)).completed_at).toBeTruthy(), PATIENCE);
    return (await bot.get(`dreams/${id}`)).sleep_cycle_result;
  };
  expect(await dream("Invoices go to Zed, by post.")).toMatchObject({
    phase2_flagged_for_revision: 1,
    phase3_revised: 0,
  });
  expect(await dream("Invoices go to Ravi, by post.")).toMatchObject({ phase3_revised: 1, phase3_skipped: 0 });
  expect((await bot.get("timeline")).slice(0, 2)).toMatchObject([
    { id: wrong, content: "Invoices go to Ravi, by post." },
    { id: elsewhere, content: "Invoices are due monthly." },
  ]);
  expect(chat.questions.findLast(({ system }) => system.includes("isWrong"))?.system).toContain("Mind who handles");
  const id = await ownId(modelled, "revised", "Invoices go to Ravi, by post.");
  expect((await modelled.post("difference", { id })).body.diff).toContain("-Invoices go to Oona");
}, 120_000);

test("reflection reads long memories, and stores nothing when nothing comes of it", async () => {
  const bot = modelled.agent("long");
  const padded = (fact: string) => `${"Nothing else happened that day. ".repeat(50)}\n\n${fact}`;
  await bot.learn(padded("The billing deploy failed."), padded("The search deploy failed."));
  script.insights = [];
  expect(await bot.post("reflect")).toMatchObject({ source_memories_reviewed: 2, insights_count: 0 });
  expect((await modelled.post("reflections", { agent: "long" })).body.reflections).toEqual([]);

  const statement = "The billing deploy and the search deploy failed.";
  script.insights = [{ statement, notes: [1, 2] }];
  expect(await bot.post("sleep")).toMatchObject({ phase5_reflection: true });
  expect(await bot.get("reflections")).toMatchObject([{ key_insights: [statement] }]);
  script.insights = [];
}, 60_000);

test("a reload reports only the keys that act", async () => {
  const overrides = { TEMPORAL_DECAY_RATE: "0.5", CONSOLIDATION_MODE: "summarize", KEYWORD_OVERLAP_BOOST: "2" };
  const reload = async ({ ask }: typeof plain, body: object) =>
    (await ask("POST", "/admin/config/reload", body, { authorization: "Bearer admin" })).body.data;
  const bot = plain.agent("decayed");
  await bot.learn({ content: "Medlars rot first.", occurred_at: LONG_AGO });
  expect(await reload(plain, { overrides })).toMatchObject({
    changed: ["TEMPORAL_DECAY_RATE"],
    ignored: ["CONSOLIDATION_MODE", "KEYWORD_OVERLAP_BOOST"],
  });
  expect(await bot.get("query?q=medlars&mode=keyword")).toMatchObject([{ rank: 0 }]);
  expect((await reload(modelled, { overrides })).active).toEqual(["CONSOLIDATION_MODE", "TEMPORAL_DECAY_RATE"]);
  for (const server of [plain, modelled]) await reload(server, {});
});

test("explain, epistemic and the advisory follow what happens to memories", async () => {
  const bot = plain.agent("known");
  const [good, bad] = await bot.learn("Kale likes frost.", { content: "The kiln cracked.", outcome_type: "error" });
  expect(await bot.get("query?q=kiln&mode=keyword")).toMatchObject([
    { context_signals: { urgency: "high", sentiment: "negative", session_type: "debug" } },
  ]);
  expect(await bot.get("sleep/advisory")).toMatchObject({ urgency: "none", recommended: false, last_sleep_at: null });
  for (const [id, outcome] of [
    [good, "positive"],
    [good, "positive"],
    [bad, "negative"],
  ]) {
    await bot.post("feedback", { retrieval_ids: [id], outcome });
  }
  expect(await bot.get("epistemic")).toEqual({
    established: 1,
    provisional: 0,
    contested: 1,
    deprecated: 0,
    inferred: 0,
  });
  expect(await bot.get(`explain?warm_id=${good}`)).toMatchObject({
    content_preview: "Kale likes frost.",
    epistemic_status: "established",
    evidence_count: 3,
  });
  expect((await plain.agent("other").raw("GET", `explain?warm_id=${good}`)).status).toBe(404);

  const lines = Array.from({ length: 101 }, (_, nth) => JSON.stringify({ type: "memory", content: `Event ${nth}` }));
  await bot.post("import", { lines });
  expect(await bot.get("sleep/advisory")).toMatchObject({
    recommended: true,
    reason: "hot_backlog is 101.",
    warm_tier_count: 2,
  });
}, 60_000);

test("validity ends a memory and can be lifted, and outcomes move a procedure's confidence", async () => {
  const bot = plain.agent("valid");
  const [id] = await bot.learn("The lift is out of order.");
  expect(await bot.post(`${id}/validity`, { valid_until: LONG_AGO })).toEqual({ updated: true });
  expect(await bot.found("q=lift")).toEqual([]);
  await bot.post(`${id}/validity`, { valid_until: null });
  expect(await bot.found("q=lift")).toEqual([id]);
  expect(await plain.agent("other").post(`${id}/validity`, { valid_until: LONG_AGO })).toEqual({ updated: false });

  await bot.post("import", {
    lines: [JSON.stringify({ type: "procedure", condition: "it rains", action: "shut the vent" })],
  });
  const [procedure] = await bot.get("procedures");
  expect(procedure).toMatchObject({ namespace: "default", last_outcome: null, last_outcome_at: null });
  await bot.post(`procedures/${procedure.id}/outcome`, { outcome: "negative" });
  expect(await bot.get("procedures")).toMatchObject([
    {
      confidence: 0.4,
      failure_count: 1,
      success_count: 0,
      last_outcome: "negative",
      last_outcome_at: expect.any(String),
    },
  ]);
  expect(await bot.post(`procedures/${id}/outcome`, { outcome: "positive" })).toEqual({ updated: false });
});

test("its metrics count requests, its spec describes what is served, and each refusal names a route that is", async () => {
  const { ask, agent } = plain;
  await agent("counted").get("timeline");
  expect((await ask("GET", "/metrics")).body).toContain('route="/memory/:agent_id/timeline",status="200"');
  const { paths, components } = (await ask("GET", "/api/spec.json")).body;
  const { $ref } = paths["/memory/{agent_id}/add"].post.requestBody.content["application/json"].schema;
  expect(components.schemas[$ref.split("/").at(-1)].required).toEqual(["content"]);
  for (const refused of ["causal", "principles", "bootstrap", "drift", "namespaces/x/deprecate"]) {
    const { status, body } = await agent("counted").raw("GET", refused);
    const [, method, path] = /`(GET|POST) (\S+)`/.exec(body.error) ?? [];
    expect([status, paths[`/memory/{agent_id}/${path.replace(":id", "{warm_id}")}`]]).toEqual([
      501,
      { [method.toLowerCase()]: expect.anything() },
    ]);
  }
});
