import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { OWNER } from "../../access/caller.js";
import { memoryTools } from "../../mcp/memory.js";
import { createServer, runHere } from "../../mcp/tool.js";
import { PAUSE_FILE } from "../../notes/pause.js";
import { inWorkingFolder } from "../../services/stdio-folder.js";
import { BIN, makeHome } from "../support/home.js";
import { indexesOf } from "../support/indexes.js";
import { mcpClient } from "../support/service.js";

const me = { name: "test", version: "1" };

test.each([
  ["the first SDK", () => new OlderClient(me), OlderTransport],
  ["2026-07-28", () => new Client(me, { versionNegotiation: { mode: "auto" } }), StdioClientTransport],
])("a client of %s gets each answer once, and the same tools before and after loading", async (_, make, Transport) => {
  const home = makeHome();
  home.write("shop/.git/config", "");
  const client: any = make();
  const errors: Error[] = [];
  client.onerror = (error: Error) => errors.push(error);
  onTestFinished(() => client.close());
  const cwd = join(home.path, "shop");
  await client.connect(new Transport({ command: process.execPath, args: [BIN, "mcp"], env: home.env, cwd }));
  const early = await client.listTools();
  const reply = await client.callTool({ name: "remember", arguments: { text: "The till opens at nine" } });
  expect(reply.structuredContent.project).toBe("shop");
  expect(await client.listTools()).toEqual(early);
  expect(errors).toEqual([]);
});

test("the tools are listed before settings are read", async () => {
  const home = makeHome({ nonsense: true });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BIN, "mcp"],
    env: home.env,
    stderr: "ignore",
  });
  const { client } = await mcpClient(transport);
  const closed = new Promise<void>((done) => (client.onclose = done));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(Object.keys(memoryTools.tools));
  await closed;
});

test("an agent keeps to its working folder's project, unless it names another or says everywhere", async () => {
  const home = makeHome();
  const indexes = await indexesOf(home);
  async function agentIn(folder: string) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const here = runHere(() => ({ indexes, caller: OWNER }));
    await createServer(memoryTools, inWorkingFolder(here, home.env, join(home.path, folder)), console.error).connect(
      far,
    );
    return (await mcpClient(near)).call;
  }
  for (const repository of [".", "shop", "kiln"]) home.write(`${repository}/.git/config`, "");
  const [shop, kiln, atHome] = await Promise.all(["shop/web", "kiln", "."].map(agentIn));
  await shop("remember", { text: "Always use pnpm", kind: "instruction" });
  const { id } = (await shop("remember", { text: "Answer in French", kind: "instruction", everywhere: true })).data;
  await shop("remember", { text: "Answer in Dutch", kind: "instruction", supersedes: [id] });

  expect((await kiln("resume")).text).toContain("Dutch");
  expect((await kiln("resume")).text).not.toContain("pnpm");
  for (const project of ["SHOP", "../shop", "~/shop/web"])
    expect((await kiln("resume", { project })).text, project).toContain("pnpm");
  expect(await kiln("resume", { project: "/no/such" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("/no/such"),
  });
  expect((await kiln("recall", { query: "pnpm", mode: "keyword", everywhere: true })).text).toContain("shop): Always");
  await kiln("remember", { text: "The glaze is blue" });
  expect((await kiln("resume")).text.match(/glaze is blue/g)).toHaveLength(1);
  expect((await atHome("remember", { text: "I live by the sea" })).data.project).toBeUndefined();

  home.write(`kiln/${PAUSE_FILE}`, "");
  expect(await kiln("resume")).toMatchObject({ isError: true, text: expect.stringContaining("paused") });
});
