import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planConnect, planRemove } from "../../../cli/connect/connect.js";
import { stopPosting } from "../../../cli/connect/posting.js";
import { checkAgents } from "../../../cli/doctor/agents.js";
import { PAUSE_FILE } from "../../../notes/pause.js";
import { type Home, makeHome, snapshot } from "../../support/home.js";
import { cloneIn, connected } from "../../support/hooks.js";
import { freePort, served } from "../../support/service.js";

const settingsOf = (home: Home) => readFileSync(join(home.path, ".claude/settings.json"), "utf8");
const connect = async (home: Home, options?: { http: boolean }) =>
  (await planConnect(home.env, "claude-code", options)).apply();

async function serving(config: object = {}) {
  const home = makeHome(config);
  const cwd = cloneIn(home, "shop", "git@example.com:acme/shop.git");
  home.note("cart.md", "---\nproject: shop\nfiles: [src/cart.ts]\n---\n# Totals\n\nKeep totals in whole cents.");
  const service = await served(home, ["memory"], { memory: await freePort() });
  await connect(home);
  const { url } = JSON.parse(settingsOf(home)).hooks.PreToolUse[0].hooks[0];
  /** What the service answers before the cart is edited in a new session. */
  async function post(fields: object | string = {}, { to = url, headers = {} } = {}) {
    const usual = { session_id: crypto.randomUUID(), cwd, tool_input: { file_path: join(cwd, "src/cart.ts") } };
    const body = typeof fields === "string" ? fields : JSON.stringify({ ...usual, ...fields });
    const response = await fetch(to, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body,
    });
    expect(response.status).toBe(200);
    return response.json();
  }
  return { home, cwd, service, url, post };
}

const LESSON = {
  hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: expect.stringContaining("whole cents") },
};

test("a posted hook gives context and no decision, and is silent when it is off, paused, another's or unreadable", async () => {
  const { home, url, post } = await serving();
  expect(await post()).toEqual(LESSON);
  expect(await post({}, { headers: { "x-stillroom-disable": "1" } })).toEqual({});
  expect(await post({}, { to: url.replace(/hooks\/\w+/, "hooks/00000000") })).toEqual({});
  for (const body of ["{ private", "null", "[]"]) expect(await post(body)).toEqual({});
  home.write(`shop/${PAUSE_FILE}`, "");
  expect(await post()).toEqual({});
});

test("a session that moves into another repository keeps its project, and its subagent is told afresh", async () => {
  const { home, cwd, post } = await serving();
  const transcript_path = join(home.path, ".claude/projects", cwd.replace(/[^a-z\d]/gi, "-"), "a.jsonl");
  const moved = {
    session_id: "a",
    transcript_path,
    cwd: cloneIn(home, "shop/vendor/lib", "git@example.com:acme/lib.git"),
  };
  expect(await post(moved)).toEqual(LESSON);
  expect(await post(moved)).toEqual({});
  expect(await post({ ...moved, agent_id: "helper" })).toEqual(LESSON);
});

test("where the service wants a token, hooks are commands, and one that is posted all the same learns nothing", async () => {
  const { home, cwd, url, post } = await serving();
  home.configure({ ...home.config(), auth: { required: true } });
  const service = await served(home, ["memory"], { memory: await freePort() });
  const to = url.replace(new URL(url).origin, service.urls.memory);
  expect(await post({}, { to })).toEqual({});
  const relayed = to.replace(/hooks\/\w+/, "hooks/relay");
  for (const headers of [{}, { "x-stillroom-key": "a guess" }]) {
    expect(await post({}, { to: relayed, headers })).toEqual({ error: expect.any(Object) });
  }
  expect(await checkAgents(home.env)).toMatchObject([{ status: "fault" }]);
  await connect(home);
  expect(settingsOf(home)).not.toContain("http");
  const fire = await connected(home, "claude-code");
  expect((await fire("PreToolUse", { cwd, tool_input: { file_path: "src/cart.ts" } })).context).toContain(
    "whole cents",
  );
});

test("posted hooks become commands again when the service stops, and are removed like them", async () => {
  const { home, service } = await serving();
  expect(await checkAgents(home.env)).toMatchObject([{ status: "ok" }]);
  await (await planRemove(home.env, "claude-code")).apply();
  expect(Object.keys(snapshot(home.path))).not.toContain(".claude/settings.json");

  await connect(home);
  await service.stop();
  expect(await stopPosting(home.env)).toBe(true);
  expect((await planConnect(home.env, "claude-code")).isChange).toBe(false);
});
