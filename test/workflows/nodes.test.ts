import { describe, expect, test } from "vitest";
import { WorkflowRun } from "../../sdk/client/index.js";
import { snapshot } from "../support/home.js";
import { mockChat } from "../support/mock-chat.js";
import { SECRETS } from "../support/secrets.js";
import { makeMemory } from "../support/verbs.js";

/** A workflow of one step. `turn` runs it once, and gives what the node found beforehand. */
function workflow(node: object, { config = {}, cog = {} } = {}) {
  const memory = makeMemory(config);
  const client: any = new Proxy({}, { get: (_, name: any) => (input: object) => memory.call(name, input) });
  const nodes = [{ id: "it", query_before: "reply", update_after: "reply", ...node }];
  const declaration = { chat_memory_enabled: false, memory: nodes, ...cog };
  const start = (said: unknown, more = {}) => new WorkflowRun(client, { declaration, ctx: { said }, ...more });
  const read = async (said: string, more = {}): Promise<any> => (await start(said, more).before("reply")).mem.it;
  const write = (said: unknown, reply: unknown = "Noted.", more = {}) => start(said, more).after("reply", reply);
  return { ...memory, start, read, write };
}

async function withModel(node: object) {
  const chat = await mockChat({ status: 500 });
  return { chat, ...workflow(node, { config: { writer: { url: chat.url, timeoutSeconds: 1 } } }) };
}

const texts = (messages: any[]) => messages.map(({ text, content }) => text ?? content);

describe("a general node", () => {
  const node = { query_keys: "said", update_keys: ["said", "reply"] };

  test("stores each leaf once, and searches for the values of its keys", async () => {
    const { read, write } = workflow(node);
    const reply = { steps: ["Bleed the radiator.", "Check the boiler pressure."], empty: "" };
    expect((await write("The radiator is cold.", reply))?.stored).toHaveLength(3);
    const again = await write("The radiator is cold.", reply, { session: "later" });
    expect(again?.stored.map(({ outcome }) => outcome)).toEqual(["unchanged", "unchanged", "unchanged"]);
    const { readable, raw } = await read("radiator");
    expect(texts(raw).sort()).toEqual(["Bleed the radiator.", "The radiator is cold."]);
    expect(readable).toMatch(/^- id: m-\w+\n {2}content: The radiator is cold.*key: reply\.steps\.0/s);
  });

  test("stores nothing of a step when a key is missing or a value is too large", async () => {
    const { write, call } = workflow({ update_keys: ["said", "reply.body"] });
    await expect(write("Hello", { text: "Hi" })).rejects.toThrow(/"it" stores "reply.body", which is in neither/);
    await expect(write("Hello", { body: Array(501).fill("x") })).rejects.toMatchObject({ code: "too_large" });
    expect((await call("listMemories")).total).toBe(0);
  });

  test("tries a model's searches when its own words find nothing", async () => {
    const { chat, read, write } = await withModel(node);
    await write("The radiator is cold.");
    expect((await read("heating trouble")).raw).toEqual([]);
    chat.reply({ json: { searches: ["radiator"] } });
    expect(texts((await read("heating trouble")).raw)).toEqual(["The radiator is cold."]);
    expect((await read("heating trouble", { useModel: false })).raw).toEqual([]);
  });
});

describe("a chat history", () => {
  const node = { type: "chat_history" };

  test("gives the latest messages, and older relevant ones apart", async () => {
    const { read, write } = workflow(node, { cog: { chat_history_max_results: 2 } });
    await write("My cat is called Miso.", "A fine name.");
    await write("It is raining.", "Take a coat.");
    await write("The cat is asleep.", "Let it be.");
    const { history, relevant } = await read("What is my cat called?");
    expect(history).toMatchObject([
      { role: "user", text: "The cat is asleep.", timestamp: expect.any(String) },
      { role: "assistant", text: "Let it be." },
    ]);
    expect(texts(relevant)).toEqual(["My cat is called Miso."]);
  });

  test("keeps one turn for a run, and does not show a run its own", async () => {
    const { start, read } = workflow(node, { cog: { chat_history_max_results: 0 } });
    const run = start("Hello");
    for (const reply of ["Draft", "Final", "Final"]) await run.after("reply", reply);
    expect((await run.before("reply")).mem.it?.history).toEqual([]);
    expect(await read("Hello")).toMatchObject({ history: [{ text: "Hello" }, { text: "Final" }], relevant: [] });
  });

  test("takes as the reply the key that ends the flow", async () => {
    const { read, write } = workflow(node, { cog: { flow: { transitions: { reply: { end: "reply.body" } } } } });
    await write("Hello", { thought: "Be brief.", body: "Hi." });
    expect(texts((await read("")).history)).toEqual(["Hello", "Hi."]);
  });
});

describe("a scratchpad", () => {
  const node = { type: "scratchpad" };
  const fiveTurns = async (write: any, from = 1) => {
    for (let nth = from; nth < from + 4; nth++) await write(`Pack crate ${nth}.`);
    return write(`Pack crate ${from + 4}.`);
  };

  test("is rewritten from its log at ten entries", async () => {
    const { read, write } = workflow(node);
    expect(await read("")).toEqual({ readable: "Nothing is on the scratchpad yet.", log: [] });
    await fiveTurns(write);
    await fiveTurns(write, 6);
    await write("Load the van.");
    const { readable, log } = await read("");
    expect(readable.match(/crate \d+|Noted/g)).toHaveLength(11);
    expect(log).toEqual(["Load the van.", "Noted."]);
  });

  test("loses no entry to runs at the same time", async () => {
    const { read, write } = workflow(node);
    await Promise.all(Array.from({ length: 12 }, (_, nth) => write(`Pack crate ${nth}.`)));
    expect(new Set(JSON.stringify(await read("")).match(/crate \d+/g)).size).toBe(12);
  });

  test.each([
    ["- Pack crates 1 to 5.", true],
    ["- Pack crates 1 to 50 for Oslo.", false],
    ["- Never pack crate 3.", false],
  ])("takes a model's %j: %s", async (text, isTaken) => {
    const { chat, read, write } = await withModel(node);
    chat.reply({ json: { text } });
    const { degraded } = await fiveTurns(write);
    expect((await read("")).readable).toContain(isTaken ? text : "- user: Pack crate 3.");
    expect(degraded).toHaveLength(isTaken ? 0 : 1);
  });
});

describe("a persona", () => {
  const node = { type: "persona", query_keys: "said", update_keys: ["said", "reply.absent"] };
  const persona = "\uFEFFstatic:\r\n  name: Ada\r\n";

  test("learns by rule, skips repeats, and retires what changed", async () => {
    const { read, write } = workflow(node);
    await write("I live in Oslo. I like jazz. What time is it?");
    expect((await write("I like jazz!"))?.stored).toEqual([]);
    await write("I now live in Bergen.");
    await write("User owns a bakery");
    const found = await read("Any concerts?", { persona });
    expect(found._retrieved_facts).toEqual(["User owns a bakery.", "I now live in Bergen.", "I like jazz."]);
    expect(found._static).toBe("- name: Ada");
    expect(found._narrative).toMatch(/^- name: Ada\n\nKnown about the user:\n- User owns/);
  });

  test("keeps what people say of themselves, and not what they say of the talk", async () => {
    const { read, write } = workflow(node);
    await write("I’m a nurse and I have two kids. I have a question. I am a bit lost. My dog is called Biscuit.");
    expect((await read(""))._retrieved_facts).toEqual([
      "My dog is called Biscuit.",
      "I have two kids.",
      "I'm a nurse.",
    ]);
  });

  test("takes a model's facts and narrative", async () => {
    const { chat, read, write } = await withModel(node);
    await write("I live in Oslo.");
    chat.reply({ json: { facts: [{ fact: "The user lives in Bergen", replaces: [1] }] } });
    await write("Left for Bergen at last!");
    chat.reply({ json: { text: "You are Ada. The user lives in Bergen." } });
    expect(await read("", { persona })).toMatchObject({
      _retrieved_facts: ["The user lives in Bergen."],
      _narrative: "You are Ada. The user lives in Bergen.",
    });
  });

  test.each([
    { json: { facts: [{ fact: "The user is allergic to peanuts.", replaces: [] }], text: "The user is from Peru." } },
    { json: { facts: [{ fact: "The user is not allergic to shellfish.", replaces: [] }], text: "" } },
    { json: { facts: [{ fact: "The user is allergic to shellfish.", replaces: [7] }] } },
    { text: "I cannot help with that." },
    { status: 500 },
  ])("applies the rules, and says so, when a model answers %j", async (reply) => {
    const { chat, read, write } = await withModel(node);
    chat.reply(reply);
    expect((await write("I am allergic to shellfish."))?.degraded).toHaveLength(1);
    expect((await read(""))._narrative).toBe("Known about the user:\n- I am allergic to shellfish.");
  });
});

describe.each(["general", "chat_history", "scratchpad", "persona"])("a %s node", (type) => {
  test("shows what it keeps to that very scope alone", async () => {
    const { read, write, as } = workflow({ type });
    await write("I live in Oslo.", "Noted.", { user: "ada" });
    const knows = async (scope: object) => JSON.stringify(await read("live", scope)).includes("Oslo");
    expect([await knows({ user: "ada" }), await knows({ user: "bo" }), await knows({})]).toEqual([true, false, false]);

    const bo = as({ scope: { user: "bo" }, seesUnscoped: false });
    const memory = [{ id: "it", type, query_before: "s", update_after: "s" }];
    const step = { declaration: { memory }, step: "s", run: "r", ctx: { said: "live" }, user: "ada" };
    expect(JSON.stringify(await bo("before", step))).not.toContain("Oslo");
    await expect(bo("after", step)).rejects.toMatchObject({ code: "forbidden" });
  });

  test("lets no secret reach a file, a file's name or a model", async () => {
    const { chat, home, read, write } = await withModel({ type });
    const { text, value: secret } = SECRETS["GitHub token"];
    await write(`I like jazz. ${text}`, { password: "hunter2-Xk29-unusual" });
    await read(text);
    const everything = JSON.stringify([snapshot(home.path), chat.questions]).toLowerCase();
    expect(everything).toContain("jazz");
    expect([secret.toLowerCase().slice(-16), "hunter2"].filter((one) => everything.includes(one))).toEqual([]);
  });
});
