import { Agent, Runner, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { memoryTools as serverTools } from "../../mcp/memory.js";
import { OPERATIONS } from "../../mcp/operations.js";
import { SCOPE_KEYS } from "../../notes/scope.js";
import { createClient, createResilientClient } from "../../sdk/client/index.js";
import { declarationsSource } from "../../sdk/tools/generate.js";
import { memoryTools, type ToolName } from "../../sdk/tools/index.js";
import { makeHome } from "../support/home.js";
import { served } from "../support/service.js";

const url = (await served(makeHome(), ["memory"])).urls.memory;
const owner = createClient({ url });
const toolsOf = (user: string) => memoryTools(owner.withScope({ user }));

test("the declarations are those of the MCP tools (if not, run this file with --update)", async () => {
  const described = Object.entries(serverTools.tools).map(([name, { description, api }]) => {
    const { properties, required = [] } = z.toJSONSchema(api.input, { io: "input" });
    return [name, { description, properties, required }];
  });
  await expect(declarationsSource(Object.fromEntries(described))).toMatchFileSnapshot(
    "../../sdk/tools/declarations.ts",
  );
});

test("each tool has the arguments that it was released with, which fit its operation and name no scope", () => {
  const { all } = toolsOf("ada");
  const released = {
    remember: ["text", "kind", "subject", "supersedes", "tags", "expires"],
    recall: ["query", "limit", "kinds", "tags", "asOf"],
    context: ["query", "maxTokens"],
    resume: [],
    getMemory: ["id"],
    update: ["id", "text", "tags", "pinned"],
    feedback: ["id", "value"],
    forget: ["id"],
  };
  expect(all.map(({ name }) => name)).toEqual(Object.keys(released));
  for (const { name, parameters } of all) {
    const { input } = OPERATIONS[name as ToolName];
    const { properties = {}, required = [] }: any = z.toJSONSchema(input, { io: "input" });
    expect(parameters.required).toEqual(expect.arrayContaining(required));
    expect(Object.keys(properties), "it must keep to the client's scope").toEqual(expect.arrayContaining(SCOPE_KEYS));
    for (const [key, field] of Object.entries(parameters.properties)) {
      const forms = properties[key].anyOf ?? [properties[key]];
      expect(forms.map(({ type }: any) => type.replace("integer", "number"))).toContain(field.type);
      expect(properties[key].enum ?? []).toEqual(expect.arrayContaining(field.enum ?? []));
    }
    const shown = Object.keys(parameters.properties);
    expect(shown).toEqual(expect.arrayContaining(released[name]));
    expect(SCOPE_KEYS.filter((key) => shown.includes(key))).toEqual([]);
  }
});

test("one vendor's call finds what another's stored", async () => {
  const { chat, responses, anthropic } = toolsOf("ada");
  const stated = JSON.stringify({ text: "The spare key is under the fern.", kind: null, tags: null });
  const [stored, ...others] = await chat.answer([
    { id: "c1", function: { name: "remember", arguments: stated } },
    { id: "c2", function: { name: "weather", arguments: "{}" } },
  ]);
  expect([stored, others]).toMatchObject([{ role: "tool", tool_call_id: "c1" }, []]);
  const { id } = JSON.parse(stored?.content ?? "");

  const call = { type: "function_call", call_id: "r1", name: "recall", arguments: '{"query":"spare key"}' };
  expect(await responses.answer([{ type: "reasoning" }, call])).toEqual([
    { type: "function_call_output", call_id: "r1", output: expect.stringContaining(id) },
  ]);
  const use = (name: string, more = {}) => ({ type: "tool_use", id: name, name, input: { id, ...more } });
  const uses = [use("update", { pinned: true }), use("feedback", { value: "up" }), use("context"), use("forget")];
  const results = await anthropic.answer([{ type: "text" }, ...uses, use("getMemory")]);
  expect(results.map(({ is_error }) => is_error)).toEqual([false, false, false, false, true]);
  expect(results[2]).toMatchObject({
    type: "tool_result",
    tool_use_id: "context",
    content: expect.stringContaining("fern"),
  });
  expect(await chat.answer(undefined)).toEqual([]);
});

test("a model cannot say whose memory it wants", async () => {
  const { id } = await owner.remember({ text: "Bo's locker is number 12.", user: "bo" });
  const input = { id, query: "locker", text: "Mine now.", value: "down", user: "bo", scope: { user: "bo" } };
  for (const one of toolsOf("ada").all) expect((await one.run(input)).content).not.toContain("number 12");
  expect((await owner.listMemories({ user: "bo" })).memories).toMatchObject([
    { id, feedback: { down: 0 }, text: "Bo's locker is number 12." },
  ]);
});

test("a failure is a reply that the model can read", async () => {
  const [recall] = memoryTools(owner, { only: ["recall"], prefix: "memory_" }).all;
  expect(recall?.name).toBe("memory_recall");
  expect(await recall?.run('{"query":')).toMatchObject({ isError: true, content: expect.stringContaining("JSON") });
  expect(await recall?.run("")).toMatchObject({ isError: true, content: expect.stringContaining("query") });
  const [remember] = memoryTools(createResilientClient({ url, token: "wrong", onError() {} })).all;
  expect((await remember?.run({ text: "Lost." }))?.isError).toBe(true);
});

test("an agent of the OpenAI Agents SDK remembers and recalls", async () => {
  setTracingDisabled(true);
  const model = new ScriptedModel([
    [functionCall("remember", { text: "Cy rides a green bicycle.", subject: null }, { callId: "1" })],
    [functionCall("recall", { query: "bicycle", limit: null }, { callId: "2" })],
    [assistantMessage("It is green.")],
  ]);
  const agent = new Agent({ name: "Helper", model, tools: toolsOf("cy").agents.map((one) => tool(one)) });
  const { finalOutput, newItems } = await new Runner({ tracingDisabled: true }).run(agent, "What colour is it?");
  expect(finalOutput).toBe("It is green.");
  const outputs = newItems.flatMap((item) =>
    item.type === "tool_call_output_item" ? JSON.parse(`${item.output}`) : [],
  );
  expect(outputs).toMatchObject([{ outcome: "created" }, { hits: [{ text: "Cy rides a green bicycle." }] }]);
});
