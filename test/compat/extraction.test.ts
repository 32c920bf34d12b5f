import { expect, test } from "vitest";
import { servedAs } from "../support/dialects.js";
import { makeHome } from "../support/home.js";
import { mockChat } from "../support/mock-chat.js";
import { forge } from "./memforge/forge.js";

const TURN = "Hi! I spoke to Marta Vidal about the tea order, she runs our warehouse. Oh, and I like my tea green.";
const RUNS = "Marta Vidal runs the warehouse.";
const LIKES = "The user likes their tea green.";
const statements = [
  {
    kind: "fact",
    statement: RUNS,
    quote: "she runs our warehouse",
    entities: [{ name: "Marta Vidal", type: "person" }],
  },
  { kind: "preference", statement: LIKES, quote: "I like my tea green" },
  { kind: "fact", statement: "The warehouse is in Bergen.", quote: "she runs our warehouse" },
];
const answer = ({ input }: { input: string }) => {
  const turn = Number(/\[(\d+)\] \w+: Hi!/.exec(input)?.[1] ?? 0);
  return { json: { statements: statements.map((one) => ({ ...one, turn })), insights: [], procedures: [] } };
};
const chat = await mockChat(answer);
const config = { writer: { url: chat.url } };
const { agent, post } = await forge({ ENABLE_LLM_INGEST: "true" }, config);
const contents = (rows: any[]) => rows.map(({ content }) => content);

test("MemForge: a turn becomes statements, a preference that leads, and a person", async () => {
  const bot = agent("listener");
  await bot.learn(TURN);
  expect(contents(await bot.get("timeline")).sort()).toEqual([TURN, RUNS, LIKES]);
  expect(contents(await bot.get("query?q=tea order&mode=keyword&limit=2"))).toEqual([LIKES, TURN]);
  expect(await bot.get("entities?type=person")).toMatchObject([{ name: "Marta Vidal" }]);
  expect((await post("context", { agent: "listener" })).body.text).toContain(LIKES);
}, 60_000);

test("what the agent said is no preference of the user's", async () => {
  await agent("parrot").post("add", { content: TURN, metadata: { role: "assistant" } });
  expect(contents(await agent("parrot").get("timeline"))).toEqual([RUNS]);
  expect((await post("context", { agent: "parrot" })).body.text).not.toContain(LIKES);
});

test("a turn that the model could not read is kept, and the next sleep reads it once", async () => {
  const bot = agent("patient");
  chat.reply({ status: 400 });
  await bot.learn(TURN);
  chat.reply(answer);
  expect(contents(await bot.get("timeline"))).toEqual([TURN]);
  await bot.post("sleep", { includeReflection: false });
  expect(contents(await bot.get("timeline"))).toEqual(expect.arrayContaining([RUNS, LIKES]));
  const asked = chat.questions.length;
  await bot.post("sleep", { includeReflection: false });
  expect(chat.questions).toHaveLength(asked);
}, 90_000);

test("memory-core: statements come back as records, fill the profile, and leave with their turn", async () => {
  const home = makeHome(config);
  home.env.MEMORY_EXTRACTOR = "llm";
  const { ask } = await servedAs("memory-core", home);
  const who = { tenantId: "t", appId: "a", actorId: "ada" };
  const observations = ["Good morning.", TURN].map((text) => ({
    ...who,
    text,
    memoryType: "episode",
    source: { sourceType: "chat" },
  }));
  const { records, created } = (await ask("POST", "/v1/memory/ingest", { observations })).body;
  expect([created, records.map(({ text }: any) => text).sort()]).toEqual([4, ["Good morning.", TURN, RUNS, LIKES]]);
  expect(records.map(({ metadata }: any) => metadata)).toEqual([{}, {}, {}, {}]);
  const profile = async () => (await ask("GET", "/v1/memory/profile/t/a/ada")).body.byType;
  expect(await profile()).toMatchObject({ preference: [LIKES], fact: [RUNS] });

  await ask("POST", "/v1/memory/status", { ...who, memoryId: records[1].id, status: "archived" });
  expect(await profile()).toMatchObject({ preference: [], fact: [] });
}, 60_000);
