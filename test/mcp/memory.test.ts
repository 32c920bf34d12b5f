import { InMemoryTransport } from "@modelcontextprotocol/server";
import { countTokens } from "gpt-tokenizer";
import { describe, expect, it } from "vitest";
import { createToken } from "../../access/tokens.js";
import { memoryTools } from "../../mcp/memory.js";
import { createServer } from "../../mcp/tool.js";
import { runOn } from "../../services/relay.js";
import { makeHome } from "../support/home.js";
import { mcpClient, served } from "../support/service.js";

const home = makeHome();
const { urls, post } = await served(home, ["memory"]);
const url = `${urls.memory}`;

describe("the memory server", () => {
  it("has at most nine small tools, which say what they may do", async () => {
    const { tools } = await (await mcpClient(url)).client.listTools();
    const hinted = (hint: "readOnlyHint" | "destructiveHint") =>
      tools.filter(({ annotations }) => annotations?.[hint]).map(({ name }) => name);
    expect(tools.length).toBeLessThanOrEqual(9);
    expect(countTokens(JSON.stringify(tools))).toBeLessThan(1500);
    expect(hinted("readOnlyHint")).toEqual(["recall", "context", "resume", "log", "get"]);
    expect(hinted("destructiveHint")).toEqual(["update", "forget"]);
  });

  it("takes a memory through its life", async () => {
    const { call } = await mcpClient(url);
    const { id } = (await call("remember", { text: "The kiln fires on Mondays", tenant: "acme" })).data;
    expect((await post("getMemory", { id })).body.tenant).toBe("acme");
    expect((await call("recall", { query: "kiln" })).text).toMatch(new RegExp(`${id} \\(.+, fact\\): The kiln fires`));
    await call("update", { id, text: "The kiln fires on Fridays" });
    for (const [name, input] of Object.entries({ get: { file: id }, context: { query: "kiln" }, resume: {} })) {
      expect((await call(name, input)).text, name).toContain("Fridays");
    }
    expect((await call("feedback", { id, value: "up" })).data.feedback.up).toBe(1);
    await call("forget", { id });
    expect((await call("recall", { query: "kiln" })).data.hits).toEqual([]);
    expect(await call("remember", { text: "x", expires: "soon" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("expires"),
    });
  });

  it("runs its tools on a server elsewhere", async () => {
    const { token } = await createToken(home.settings.paths, { user: "ana", access: "write" });
    const remote = { url, headers: { authorization: `Bearer ${token}` }, isElsewhere: true };
    const [near, far] = InMemoryTransport.createLinkedPair();
    await createServer(memoryTools, runOn(remote, "memory"), console.error).connect(far);
    const { id } = (await (await mcpClient(near)).call("remember", { text: "From afar" })).data;
    expect((await post("getMemory", { id })).body.user).toBe("ana");
  });
});
