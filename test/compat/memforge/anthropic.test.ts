import Anthropic from "@anthropic-ai/sdk";
import { expect, test, vi } from "vitest";
import { bearer } from "../../support/dialects.js";
import { mockAnthropic } from "../../support/mock-anthropic.js";
import { forge } from "./forge.js";

const PATIENCE = { timeout: 60_000, interval: 100 };
const service = await mockAnthropic();
const { agent, url, post, home } = await forge({
  DREAMS_PROVIDER: "anthropic",
  ANTHROPIC_API_KEY: "made-up",
  ANTHROPIC_BASE_URL: service.origin,
  DREAMS_BUDGET_USD_MICROS: "4000",
});

type Agent = ReturnType<typeof agent>;

const contents = async (bot: Agent) => (await bot.get("timeline")).map(({ content }: any) => content);
const ownIds = async (name: string) =>
  (await post("listMemories", { agent: name, order: "oldest" })).body.memories.map(({ id }: any) => id);

async function dreamt(bot: Agent, more = {}) {
  const { id } = await bot.post("dreams", { source: "anthropic", ...more });
  await vi.waitFor(async () => expect((await bot.get(`dreams/${id}`)).completed_at).toBeTruthy(), PATIENCE);
  return bot.get(`dreams/${id}`);
}

test("Anthropic's SDK starts a dream here, which tends the sessions that it names", async () => {
  const bot = agent("sdk");
  const trifle = (session_id: string) => ({
    content: `A trifle of ${session_id}.`,
    session_id,
    hints: { importance: 0.01 },
  });
  await bot.learn(trifle("one"), trifle("two"));
  const apiKey = (await bearer(home, { agent: "sdk" })).authorization.replace("Bearer ", "");
  const { dreams } = new Anthropic({ baseURL: url, apiKey, authToken: null, maxRetries: 0 }).beta;
  const inputs = [
    { type: "memory_store" as const, memory_store_id: "sdk" },
    { type: "sessions" as const, session_ids: ["one"] },
  ];
  const { id, ...started } = await dreams.create({ inputs, model: "any" });
  expect(started).toMatchObject({ type: "dream", inputs, model: { id: "any" }, ended_at: null });
  await vi.waitFor(async () => expect((await dreams.retrieve(id)).status).toBe("completed"), PATIENCE);
  expect(await contents(bot)).toEqual(["A trifle of two."]);
  expect((await dreams.list({ statuses: ["completed"] })).data).toMatchObject([{ id, outputs: [inputs[0]] }]);
  expect((await dreams.list({ statuses: ["failed"] })).data).toEqual([]);
  await expect(dreams.create({ inputs: [], model: "any" })).rejects.toBeInstanceOf(Anthropic.BadRequestError);
  expect(service.requests).toEqual([]);
}, 90_000);

test("a dream at Anthropic curates the memories, and the next is refused once the day's budget is spent", async () => {
  const bot = agent("curated");
  const [id] = await bot.learn("the kiln is hot hot hot", "Glaze dries overnight.");
  service.state.curate = (files) => files.set(`/${id}.md`, "The kiln is hot.").set("/new.md", "Wear gloves.");
  expect(await dreamt(bot, { instructions: "Be tidy.", session_ids: ["sesn_1"] })).toMatchObject({
    status: "completed",
    source: "anthropic",
    error: null,
    external_dream_id: "drm_0",
    cost_usd_micros: 4500,
    usage_out_tokens: 100,
  });
  expect(await contents(bot)).toEqual(["The kiln is hot.", "Glaze dries overnight.", "Wear gloves."]);
  expect(service.requests.find(({ path }) => path === "/v1/dreams")?.body).toMatchObject({
    instructions: "Be tidy.",
    inputs: [{ type: "memory_store" }, { type: "sessions", session_ids: ["sesn_1"] }],
  });

  service.requests.length = 0;
  expect(await dreamt(bot)).toMatchObject({ status: "failed", error: expect.stringContaining("BUDGET") });
  expect(service.requests).toEqual([]);
  expect((await bot.get("dreams?source=anthropic")).total).toBe(2);
}, 90_000);

const REFUSED = { status: "failed", error: expect.stringContaining("refused the key") };
const LOCAL = {
  status: "completed",
  error: "anthropic_unavailable_local_fallback",
  sleep_cycle_result: { phase2_evicted: 1 },
};

test.each([
  [401, 1, REFUSED],
  [403, 1, REFUSED],
  [429, 3, LOCAL],
  [503, 3, LOCAL],
])("a dream that Anthropic answers with %i tries %i times", { timeout: 90_000 }, async (status, tries, run) => {
  const bot = agent(`refused-${status}`);
  await bot.learn({ content: "A trifle.", hints: { importance: 0.01 } });
  service.requests.length = 0;
  service.state.status = status;
  const ended = await dreamt(bot).finally(() => Object.assign(service.state, { status: 0 }));
  expect([ended, service.requests.length]).toMatchObject([run, tries]);
});

test("push sends the most important, reports drift on either side, and takes back what was forgotten", async () => {
  const bot = agent("pusher");
  const rated = (content: string, importance: number) => ({ content, hints: { importance } });
  const [, fair] = await bot.learn(rated("Slight.", 0.2), rated("Fair.", 0.6), rated("Vital.", 0.9));
  const { external_store_id, ...link } = await bot.post("anthropic/push", { limit: 2 });
  const store = service.stores.get(external_store_id) as Map<string, string>;
  expect([link.direction, link.warm_row_count, [...store.values()].sort()]).toEqual(["push", 2, ["Fair.", "Vital."]]);
  expect(await bot.get("anthropic/sync-state")).toMatchObject({
    drift_detected: false,
    links: [{ external_store_id }],
  });

  await post("forget", { id: (await ownIds("pusher"))[2] });
  expect(await bot.get("anthropic/sync-state")).toMatchObject({ links: [{ local_drift: true, remote_drift: false }] });
  await bot.post("anthropic/pull", { external_store_id });
  expect(await contents(bot)).toEqual(["Slight.", "Fair."]);
  await bot.post("anthropic/push", { external_store_id });
  expect([...store.values()].sort()).toEqual(["Fair.", "Slight."]);
  store.set(`/${fair}.md`, "Fairer.");
  expect(await bot.get("anthropic/sync-state")).toMatchObject({ links: [{ local_drift: false, remote_drift: true }] });

  const stranger = agent("stranger", await bearer(home, { agent: "stranger" }));
  expect((await stranger.raw("POST", "anthropic/pull", { external_store_id })).status).toBe(403);
  expect((await agent("pusher", await bearer(home, { agent: "stranger" })).get("anthropic/sync-state")).links).toEqual(
    [],
  );
});

test.each([
  ["anthropic-wins", ["One.", "Two, there.", "Three, there.", "Four."]],
  ["memforge-wins", ["One, here.", "Two.", "Three, here.", "Four."]],
  ["merge", ["One, here.", "Two, there.", "Three, here.\n\nThree, there.", "Four."]],
])(
  "pull with %s",
  async (strategy, expected) => {
    const bot = agent(strategy);
    const [, two, three] = await bot.learn("One.", "Two.", "Three.");
    const { external_store_id } = await bot.post("anthropic/push");
    const ids = await ownIds(strategy);
    await post("update", { id: ids[0], text: "One, here." });
    await post("update", { id: ids[2], text: "Three, here." });
    service.stores
      .get(external_store_id)
      ?.set(`/${two}.md`, "Two, there.")
      .set(`/${three}.md`, "Three, there.")
      .set("/4.txt", "Four.");
    for (const _ of [1, 2]) await bot.post("anthropic/pull", { external_store_id, strategy });
    expect(await contents(bot)).toEqual(expected);
    const { versions } = (await post("versions", { id: ids[2] })).body;
    const texts = [];
    for (const { sha } of versions.filter(({ sha }: any) => sha))
      texts.push((await post("difference", { id: ids[2], to: sha })).body.text);
    expect(texts).toContainEqual(expect.stringMatching(/\nThree, here\.\n$/));
  },
  60_000,
);
