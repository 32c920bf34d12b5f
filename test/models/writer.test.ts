import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { openWriter } from "../../models/writer.js";
import { makeHome } from "../support/home.js";
import { type ChatReply, mockChat } from "../support/mock-chat.js";
import { untrainedChatModel } from "../support/untrained-model.js";

const schema = z.object({ lasting: z.boolean(), title: z.string().max(40).nullable() });
const question = { instructions: "Say whether this lasts.", input: "Always use pnpm.", schema, maxTokens: 80 };
const value = { lasting: true, title: "Use pnpm" };
const unavailable = (message: RegExp) => ({ code: "model_unavailable", message: expect.stringMatching(message) });

async function open(writer: object, env: object = {}) {
  const home = makeHome({ writer });
  Object.assign(home.env, env);
  const opened = await openWriter(home.settings);
  if (!opened) throw new Error("no writer");
  return { home, ...opened };
}
const script = (source: string) => [process.execPath, "-e", source];

test("there is no writer unless settings name one", async () => {
  expect(await openWriter(makeHome().settings)).toBeUndefined();
});

test.each([
  [{ command: "claude -p" }, /as a list/],
  [{ command: ["claude"], url: "http://127.0.0.1:1" }, /not both/],
  [{ url: "localhost:11434" }, /an address such as/],
  [{ apiKeyEnv: "sk-not-a-name" }, /not the key/],
])("the settings %j are refused", (writer, message) => {
  expect(() => makeHome({ writer }).settings).toThrow(message);
});

describe("a chat server", () => {
  test("gets the schema, the limit and the key, and its counts come back", async () => {
    const chat = await mockChat({ json: value });
    const writer = await open({ url: chat.origin, model: "small", apiKeyEnv: "CHAT_KEY" }, { CHAT_KEY: "opensesame" });
    expect(await writer.ask(question)).toMatchObject({ value, tokensOut: 9 });
    expect(chat.requests[0]).toMatchObject({
      headers: { authorization: "Bearer opensesame" },
      body: { model: "small", max_tokens: 80 + 4096, response_format: { json_schema: { schema: { type: "object" } } } },
    });
    chat.reply({ status: 401, error: "opensesame is wrong" });
    await expect(writer.ask(question)).rejects.toMatchObject(unavailable(/\[key\] is wrong.*apiKeyEnv/));
  });

  test.each(["```json\n%\n```", "<think>{maybe}</think>\n%", "Here it is: % Anything else?"])(
    "may wrap its JSON as %j",
    async (wrapping) => {
      const chat = await mockChat({ text: wrapping.replace("%", JSON.stringify(value)) });
      expect((await (await open({ url: chat.url })).ask(question)).value).toEqual(value);
    },
  );

  test.each<[ChatReply, string, RegExp]>([
    ["hang", "timeout", /did not answer in 0.5 seconds/],
    ["rate-limit", "outage", /answered 429/],
    [{ text: "Usage limit reached" }, "outage", /not reply in JSON: "Usage limit reached"/],
    [{ text: "I would rather not." }, "bad-reply", /not reply in JSON/],
    [{ json: { lasting: "yes" } }, "bad-reply", /wrong shape \(lasting/],
    [{ status: 400, error: "This model's maximum context length is 4096" }, "too-long", /no room/],
    [{ status: 200 }, "outage", /OpenAI's format/],
  ])("that does %j fails as %s, until it answers again", async (reply, reason, message) => {
    const chat = await mockChat(reply);
    const writer = await open({ url: chat.url, timeoutSeconds: 0.5 });
    const error = await writer.ask(question).catch((error) => error);
    expect(error).toMatchObject({ ...unavailable(message), reason });
    expect(error.spent.tokensIn > 0).toBe(reason === "timeout" || reason === "bad-reply");
    chat.reply({ json: value });
    expect((await writer.ask(question)).value).toEqual(value);
  });

  test("is spared limits too high for a grammar, which still hold", async () => {
    const chat = await mockChat({ json: "x".repeat(3001) });
    const writer = await open({ url: chat.url });
    await expect(writer.ask({ ...question, schema: z.string().max(3000) })).rejects.toThrow(/wrong shape/);
    expect(chat.questions[0]?.body.response_format.json_schema.schema).toEqual({ type: "string" });
  });

  test("that refuses max_tokens is asked by the newer name", async () => {
    const chat = await mockChat(({ body }) =>
      body.max_tokens ? { status: 400, error: "Use max_completion_tokens" } : { json: value },
    );
    expect((await (await open({ url: chat.url })).ask(question)).value).toEqual(value);
    expect(chat.questions[1]?.body.max_completion_tokens).toBe(80 + 4096);
  });

  test("is not asked past the run's tokens, even by questions put at once", async () => {
    const chat = await mockChat({ json: value });
    const writer = await open({ url: chat.url, maxTokensPerRun: 400 });
    const results = await Promise.allSettled(Array.from({ length: 10 }, () => writer.ask(question)));
    const costs = results.flatMap((each) => ("value" in each ? each.value.tokensIn + each.value.tokensOut : []));
    expect(costs).toHaveLength(chat.questions.length);
    expect(costs.reduce((sum, cost) => sum + cost)).toBeLessThanOrEqual(400);
    expect(results.at(-1)).toMatchObject({ reason: unavailable(/maxTokensPerRun/) });
  });

  test("has room for a question that fills what the run may spend, and no more", async () => {
    const chat = await mockChat({ json: value });
    const writer = await open({ url: chat.url, maxTokensPerRun: 2000 });
    const input = "x".repeat(await writer.roomFor(question));
    await expect(writer.ask({ ...question, input: `${input}more text` })).rejects.toMatchObject({ reason: "budget" });
    expect((await writer.ask({ ...question, input })).value).toEqual(value);
  });

  test("is left when the caller stops, with the caller's reason", async () => {
    const stop = new AbortController();
    const chat = await mockChat(() => {
      stop.abort(new Error("interrupted"));
      return "hang";
    });
    const writer = await open({ url: chat.url });
    await expect(writer.ask({ ...question, signal: stop.signal })).rejects.toThrow(/^interrupted$/);
  });
});

describe("a command", () => {
  test("reads the prompt on stdin, in its own folder, with hooks off and no shell", async () => {
    const echo = `console.log(JSON.stringify([process.cwd(), process.env.STILLROOM_DISABLE, process.argv[1], fs.readFileSync(0, "utf8")]))`;
    const { ask, home } = await open({ command: [...script(echo), "$HOME; two words"] });
    expect((await ask({ ...question, schema: z.array(z.string()) })).value).toEqual([
      join(home.settings.paths.state, "writer"),
      "1",
      "$HOME; two words",
      expect.stringMatching(/^Say whether this lasts.*Always use pnpm\.\n$/s),
    ]);
  });

  test.each([
    [script("console.log('Usage limit reached')"), /Usage limit reached/],
    [script("console.error('Please log in'); process.exit(3)"), /status 3: "Please log in"/],
    [script("console.log('x'.repeat(2e6))"), /output is over/],
    [["stillroom-test-absent"], /no such program/],
  ])("%j is unavailable", async (command, message) => {
    const writer = await open({ command });
    await expect(writer.ask({ ...question, input: "long ".repeat(20_000) })).rejects.toMatchObject(
      unavailable(message),
    );
  });

  test.runIf(existsSync("/proc"))("that hangs is ended, with what it started", async () => {
    const { ask, home } = await open({ command: ["sh", "-c", "sleep 60 & echo $! > pid; wait"], timeoutSeconds: 0.5 });
    await expect(ask(question)).rejects.toMatchObject(unavailable(/did not answer/));
    const stat = `/proc/${readFileSync(join(home.settings.paths.state, "writer/pid"), "utf8").trim()}/stat`;
    await vi.waitFor(() => expect(existsSync(stat) && !readFileSync(stat, "utf8").includes(") Z")).toBe(false));
  });
});

describe("a local model", () => {
  test("that is missing is named at the first question", async () => {
    const writer = await open({ model: "~/absent.gguf" });
    await expect(writer.ask(question)).rejects.toMatchObject(unavailable(/no model at .*absent.gguf/));
    await writer.close();
  });

  test("follows the schema, and refuses a prompt that does not fit", async () => {
    const writer = await open({ model: await untrainedChatModel(), contextTokens: 1024 });
    expect((await writer.ask(question)).value).toHaveProperty("lasting");
    await expect(writer.ask({ ...question, input: "word ".repeat(1200) })).rejects.toMatchObject(
      unavailable(/no room/),
    );
    await writer.close();
  });

  test("is stopped while it reads a long prompt, and answers the next", async () => {
    const writer = await open({ model: await untrainedChatModel() });
    await writer.ask(question);
    const long = { ...question, input: "word ".repeat(7000), signal: AbortSignal.timeout(500) };
    await expect(writer.ask(long)).rejects.toMatchObject({ name: "TimeoutError" });
    expect((await writer.ask(question)).value).toHaveProperty("lasting");
    await writer.close();
  });
});
