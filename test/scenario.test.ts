import { afterAll, expect, test } from "vitest";
import { createToken } from "../access/tokens.js";
import { openStillroom } from "../index.js";
import { createClient } from "../sdk/client/index.js";
import { memoryTools } from "../sdk/tools/index.js";
import { makeHome } from "./support/home.js";
import { consumer, HAS_PYTHON } from "./support/programs.js";
import { mcpClient, served } from "./support/service.js";

// One delivery address is handed from surface to surface. Each finds what the last one wrote, and changes it.

const home = makeHome({ auth: { required: true } });
const { token } = await createToken(home.settings.paths, { user: "ada", access: "write" });
const server = await served(home, ["memory"]);
const url = server.urls.memory as string;

const http = async (name: string, body: object) =>
  (await server.post(name, body, { authorization: `Bearer ${token}` })).body;
const mcp = await mcpClient(url, token);
const client = createClient({ url, token });
const inProcess = await openStillroom({ env: home.env, token, watch: false });
afterAll(() => inProcess.close());

const query = "delivery address";
const at = (street: string) => ({ text: `The delivery address is ${street}.`, subject: "address" });
const only = (street: string) => ({ hits: [{ text: at(street).text }] });

test("MCP reads what HTTP wrote", async () => {
  const { id, user } = await http("remember", at("1 Ash Lane"));
  expect(user).toBe("ada");
  expect((await mcp.call("recall", { query })).data).toMatchObject(only("1 Ash Lane"));
  await mcp.call("feedback", { id, value: "up" });
  await mcp.call("remember", at("2 Birch Road"));
});

test("the client reads what MCP wrote", async () => {
  expect(await client.recall({ query })).toMatchObject(only("2 Birch Road"));
  expect((await client.listMemories({ status: "superseded" })).memories).toMatchObject([{ feedback: { up: 1 } }]);
  await client.remember(at("3 Cedar Court"));
});

test("a model's tools read what the client wrote", async () => {
  const [recalled] = await memoryTools(client).anthropic.answer([
    { type: "tool_use", id: "1", name: "recall", input: { query } },
    { type: "tool_use", id: "2", name: "remember", input: at("4 Damson Way") },
  ]);
  expect(JSON.parse(recalled?.content ?? "")).toMatchObject(only("3 Cedar Court"));
});

test("a program reads in process what the tools wrote, and the server sees its answer", async () => {
  expect(await inProcess.recall({ query })).toMatchObject(only("4 Damson Way"));
  await inProcess.remember(at("5 Elm Street"));
  expect(await http("recall", { query })).toMatchObject(only("5 Elm Street"));
});

test.skipIf(!HAS_PYTHON)("Python (3.11, with httpx) reads what was written in process", async () => {
  const program = `
import json, sys, stillroom
with stillroom.Client(token=sys.argv[1]) as memory:
    print(json.dumps(memory.recall("${query}")))
    memory.remember("${at("6 Fir Close").text}", subject="address")`;
  expect(JSON.parse(await consumer(home, url)("python3", "-c", program, token))).toMatchObject(only("5 Elm Street"));
  expect(await http("recall", { query })).toMatchObject(only("6 Fir Close"));
});

test("what HTTP forgets is gone from the others", async () => {
  const { hits } = await http("recall", { query });
  await http("forget", { id: hits[0].id });
  const others = [(await mcp.call("recall", { query })).data, await client.recall({ query })];
  expect([...others, await inProcess.recall({ query })]).toMatchObject([{ hits: [] }, { hits: [] }, { hits: [] }]);
});
