import { expect, test, vi } from "vitest";
import { mockChat } from "../../support/mock-chat.js";
import { mockServer, sendJson } from "../../support/mock-server.js";
import { expectFields, forge, SLEEP_FIELDS } from "./forge.js";

const PATIENCE = { timeout: 40_000, interval: 100 };
const receiver = await mockServer((_, response) => sendJson(response, 200, {}));
const { agent, ask } = await forge({ WEBHOOK_URL: receiver.origin, WEBHOOK_EVENTS: "consolidated, evicted" });

test("sleep evicts what is under the threshold, finds conflicts, and the webhook hears", async () => {
  const bot = agent("sleeper");
  const [trifle] = await bot.learn(
    { content: "A trifle.", hints: { importance: 0.05 } },
    "Always use tabs for indentation.",
    "Never use tabs for indentation.",
  );
  await bot.post("add", { content: "From now on, always write commit messages in English." });
  const result = await bot.post("sleep", { tokenBudget: 999_999 });
  expectFields(result, SLEEP_FIELDS);
  expect(result).toMatchObject({ agent_id: "sleeper", phase2_evicted: 1, phase5_reflection: false, tokens_used: 0 });
  expect(await bot.get("cold")).toMatchObject({ rows: [{ id: trifle }] });
  expect(await bot.get("conflicts")).toMatchObject([{ older: { content: expect.stringContaining("Always") } }]);
  expect((await bot.get("resume")).open_contradictions).toEqual([expect.stringContaining("Never use tabs")]);

  expect(await bot.found("q=english")).toEqual([]);
  await bot.post("consolidate");
  expect(await bot.found("q=english")).toHaveLength(1);
  const heard = () => receiver.requests.map(({ body }) => body).slice(-2);
  const to = { agent_id: "sleeper", agentId: "sleeper", timestamp: expect.any(String) };
  await vi.waitFor(
    () =>
      expect(heard()).toEqual([
        { ...to, event: "evicted", data: { memory_id: trifle, reason: "stale", importance: 0.05 } },
        { ...to, event: "consolidated", data: { hot_rows_processed: 1, warm_rows_created: 1, mode: "concat" } },
      ]),
    PATIENCE,
  );
}, 90_000);

test("a dream runs in the background, in both of its shapes", async () => {
  const bot = agent("dreamer");
  const started = await bot.raw("POST", "dreams", { session_ids: ["a", "b"], instructions: "Be brief." });
  const { id } = started.body.data;
  expect([started.status, started.headers.get("location")]).toEqual([202, `/memory/dreamer/dreams/${id}`]);
  expectFields(
    started.body.data,
    `agent_id namespace model status source output_mode output_namespace input_warm_ids
    external_dream_id external_memory_store_id external_output_store_id usage_in_tokens usage_out_tokens cost_usd_micros
    sleep_cycle_result error cancel_requested_at created_at started_at completed_at`,
  );
  const stored = await ask("POST", "/v1/dreams", { memory_store_id: "dreamer", model: "any" });
  expectFields(
    stored.body,
    "id output_memory_store_id session_ids instructions status created_at started_at completed_at error",
  );
  expect(stored).toMatchObject({
    status: 200,
    body: {
      object: "dream",
      type: "memory_dream",
      memory_store_id: "dreamer",
      model: "any",
      usage: { input_tokens: 0, output_tokens: 0 },
    },
  });
  expect((await ask("POST", `/v1/dreams/${stored.body.id}/cancel`)).body.status).toMatch(
    /^(canceled|running|completed)$/,
  );

  await vi.waitFor(
    async () => expect((await bot.get("dreams")).runs.every((run: any) => run.completed_at)).toBe(true),
    PATIENCE,
  );
  const done = await bot.get(`dreams/${id}`);
  expect(done).toMatchObject({ status: "completed", session_ids: ["a", "b"], instructions: "Be brief." });
  expectFields(done.sleep_cycle_result, SLEEP_FIELDS);
  expect(await bot.post(`dreams/${id}/cancel`)).toEqual(done);
  expect((await ask("GET", `/v1/dreams/${id}`)).body.status).toBe("completed");
  expect(await bot.get("dreams?offset=1")).toMatchObject({ runs: [{ id }], total: 2 });
  expect(await bot.get("dreams?source=bridge_push")).toEqual({ runs: [], total: 0 });
  expect(await agent("sleeper").get("dreams")).toEqual({ runs: [], total: 0 });
  expect((await agent("sleeper").raw("GET", `dreams/${id}`)).status).toBe(404);

  const failure = (type: string) => ({ type: "error", error: { type, message: expect.any(String) } });
  const extra = await ask("POST", "/v1/dreams", { memory_store_id: "dreamer", model: "any", extra: 1 });
  expect(extra).toMatchObject({ status: 400, body: failure("invalid_request_error") });
  expect(await ask("GET", "/v1/dreams/unknown")).toMatchObject({ status: 404, body: failure("not_found_error") });
}, 90_000);

test("with a model, reflections are made, listed and reflected on", async () => {
  const statements = [
    "The billing deploy and the search deploy failed.",
    "The search cache and the billing cache expired.",
    "The billing deploy failed and the search cache expired.",
  ];
  const chat = await mockChat(({ system, input }) => {
    if (system.includes("lasts:")) return { json: { lasts: input.includes("metric"), statement: "", sameAs: 0 } };
    const statement = statements.shift();
    return { json: { insights: statement ? [{ statement, notes: [1, 2, 3, 4] }] : [], procedures: [] } };
  });
  const bot = (await forge({}, { writer: { url: chat.url } })).agent("thinker");
  expect((await bot.raw("POST", "reflect", {})).status).toBe(400);
  const ids = await bot.learn(
    ...["The billing deploy failed on Monday.", "The search deploy failed on Friday."],
    ...["The billing cache expired on Monday.", "The search cache expired on Friday."],
  );
  const made = await bot.post("reflect", { trigger: "threshold" });
  expect(made).toEqual({
    ...{ id: expect.any(String), agent_id: "thinker", insights_count: 1, contradictions_count: 0 },
    ...{ source_memories_reviewed: 4, trigger_type: "threshold", reflection_level: 1 },
  });
  const [listed] = await bot.get("reflections");
  expectFields(listed, "agent_id content contradictions reflection_level source_reflection_ids metadata created_at");
  expect(listed).toMatchObject({
    id: made.id,
    namespace: "default",
    trigger_type: "threshold",
    key_insights: [expect.stringContaining("billing deploy")],
  });
  expect(listed.source_warm_ids.sort()).toEqual(ids.sort());

  await bot.post("reflect");
  await bot.post("reflect");
  expect(await bot.post("reflect")).toMatchObject({ insights_count: 0, source_memories_reviewed: 4 });
  expect(await bot.post("meta-reflect")).toEqual({
    ...{ id: expect.any(String), agent_id: "thinker", insights_count: 0, contradictions_count: 0 },
    ...{ source_reflections_reviewed: 3, reflection_level: 2 },
  });
  expect(chat.questions.at(-1)?.input).toMatch(/^(?:\d\. .* and .*\n?){3}$/);
  expect(await bot.get("stats")).toMatchObject({ reflection_count: 3 });
}, 60_000);
