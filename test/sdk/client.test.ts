import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../mcp/operations.js";
import { respelt } from "../../memory/spelling.js";
import { createClient, createResilientClient, StillroomError, WorkflowRun } from "../../sdk/client/index.js";
import { makeHome, ROOT } from "../support/home.js";
import { mockServer, sendJson } from "../support/mock-server.js";
import { served } from "../support/service.js";

const home = makeHome();
const url = (await served(home, ["memory"])).urls.memory as string;

describe("the client", () => {
  test("keeps to its default scope unless a call gives another", async () => {
    const ada = createClient({ url: `${url}/api/v1/`, scope: { app: "shop" } }).withScope({ user: "ada" });
    expect(await ada.remember({ text: "Ada takes her tea black." })).toMatchObject({ app: "shop", user: "ada" });
    await ada.rememberMany({ items: [{ text: "Bo takes his tea with milk." }], user: "bo" });
    for (const user of [undefined, null] as any[]) {
      const { hits } = await ada.withScope({ user }).recall({ query: "tea", user });
      expect(hits.map((hit) => hit.user)).toEqual(["ada"]);
    }
  });

  test("has every operation, and none of them refuses a default scope", async () => {
    const echo = await mockServer(({ path }, response) => sendJson(response, 200, { path }));
    const scope = { tenant: "t", app: "a", user: "u", agent: "g", project: "p", session: "s" };
    const client: any = await createClient({ url: echo.origin, scope });
    for (const [name, { input }] of Object.entries(OPERATIONS)) {
      expect(await client[name]()).toEqual({ path: `/api/v1/${name}` });
      expect(() => respelt(input, echo.requests.at(-1)?.body)).not.toThrow();
    }
  });

  test("rejects with the server's code, field and status", async () => {
    const failure = await createClient({ url })
      .remember({ text: " " })
      .catch((error) => error);
    expect(failure).toBeInstanceOf(StillroomError);
    expect(failure).toMatchObject({ code: "invalid_input", field: "text", status: 400 });
    await expect(createClient({ url, token: "wrong" }).status()).rejects.toMatchObject({ code: "unauthorized" });
    await expect(createClient({ url }).recall("tea" as any)).rejects.toThrow(/as an object/);
    expect(() => createClient({ url: "localhost:8492" })).toThrow(/an address such as/);
  });

  test("tells a limit, a stranger, a hang, a caller's abort and a stopped server apart", async () => {
    const odd = await mockServer(({ path }, response) => {
      if (path.endsWith("list")) response.writeHead(200).end("<html>");
      if (path.endsWith("status")) {
        sendJson(response.setHeader("retry-after", "3"), 429, { error: { code: "rate_limited", message: "Wait." } });
      }
    });
    const client = createClient({ url: odd.origin });
    await expect(client.status()).rejects.toMatchObject({ code: "rate_limited", retryAfterSeconds: 3 });
    await expect(client.list()).rejects.toMatchObject({ code: "unavailable", status: 200 });
    await expect(client.context({}, { timeoutMs: 20 })).rejects.toMatchObject({ code: "timeout" });
    await expect(client.context({}, { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
    await odd.close();
    await expect(client.context()).rejects.toThrow(/stillroom serve/);
  });

  test("imports nothing from outside its folder once it is built", () => {
    const folders = ["client", "tools"].map((name) => join(ROOT, "dist/sdk", name));
    const files = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
    const code = files.filter((file) => file.endsWith(".js")).map((file) => readFileSync(file, "utf8"));
    expect(new Set(code.join("").match(/(?<=\b(?:from|import) ")../g))).toEqual(new Set(["./"]));
  });
});

describe("the resilient client", async () => {
  const hung = await mockServer(() => {});
  const reported: string[] = [];
  const onError = (error: StillroomError, operation: string) => void reported.push(`${operation} ${error.code}`);
  const client = createResilientClient({ url: hung.origin, timeoutMs: 20, onError }).withScope({ user: "ada" });

  test("gives a read an empty result of the right shape, and a write none", async () => {
    for (const name of ["recall", "search", "context", "resume", "listMemories"] as const) {
      expect(OPERATIONS[name].output.safeParse(await client[name]({ query: "tea" } as any)).success).toBe(true);
    }
    expect(await client.remember({ text: "Tea." })).toBeUndefined();
    expect([reported[0], reported.at(-1)]).toEqual(["recall timeout", "remember timeout"]);
  });

  test("still fills a workflow's prompt, as the server would with no memories", async () => {
    const prompts = [];
    for (const one of [client, createResilientClient({ url })]) {
      const run = new WorkflowRun(one, { declaration: "name: Resilient", ctx: { said: "Hi {there}" } });
      await run.before("reply");
      prompts.push(await run.fill("Earlier:\n{_mem.chat_history.history}\n\nNow: {_ctx.said}\n"));
    }
    expect(prompts).toEqual(["Now: Hi {there}", "Now: Hi {there}"]);
  });
});
