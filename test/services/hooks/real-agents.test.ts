import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planConnect } from "../../../cli/connect/connect.js";
import { checkAgents } from "../../../cli/doctor/agents.js";
import { type RealAgentName, realAgent, whyNot } from "../../support/agents/real-agent.js";
import { makeHome } from "../../support/home.js";
import { cloneIn } from "../../support/hooks.js";
import { freePort, served } from "../../support/service.js";

const PROMPT = "Which port does the staging database listen on?";
const ERROR = "EADDRINUSE: address already in use";
const SAID = {
  rule: "with tabs, never spaces",
  prompt: "5439 behind the bastion",
  file: "whole cents",
  command: "needs the office VPN",
  error: "stray storybook",
};

const SUBAGENT = {
  "claude-code": [{ tool: "Agent", input: { description: "Look", prompt: "Look around.", run_in_background: false } }],
  codex: [
    {
      tool: "spawn_agent",
      namespace: "collaboration",
      input: { message: "Look around.", task_name: "look", fork_turns: "none" },
    },
    { tool: "wait_agent", namespace: "collaboration", input: {} },
  ],
};

/** A project with one lesson for each moment, a running service, and the agent connected to it. */
async function connectedAgent(name: RealAgentName, options = { http: true }) {
  const home = makeHome();
  const cwd = cloneIn(home, "shop", "git@example.com:acme/shop.git");
  home.note("tabs.md", `---\nkind: instruction\n---\n# Makefiles\n\nIndent every Makefile ${SAID.rule}.`);
  home.note("staging.md", `# Staging database\n\nThe staging database listens on port ${SAID.prompt}.`);
  home.note("cart.md", `---\nfiles: [src/cart.ts]\n---\n# Totals\n\nKeep totals in ${SAID.file}.`);
  home.note("deploy.md", `---\ncommands: [npm run deploy]\n---\n# Deploys\n\nA deploy ${SAID.command}.`);
  home.note("busy.md", `---\nerrors: ["${ERROR}"]\n---\n# A taken address\n\nStop the ${SAID.error} first.`);
  const service = await served(home, ["memory"], { memory: await freePort() });
  await service.indexes.semantic.catchUp();
  const agent = await realAgent(home, name);
  await agent.allow(service.urls.memory as string);
  const env = { ...agent.env, STILLROOM_HOOK_TIMEOUT_MS: "30000" };
  await (await planConnect(env, name, options)).apply();
  return { ...agent, home, cwd, service };
}

const told = ({ text }: { text: string }) =>
  Object.entries(SAID).flatMap(([moment, words]) => (text.includes(words) ? moment : []));

describe.each([
  ["claude-code", "posted hooks"],
  ["claude-code", "command hooks"],
  ["codex", "command hooks"],
] as const)("the real %s with %s", (name, kind) => {
  test("is told each lesson at its moment, and no sooner", async ({ skip }) => {
    skip(Boolean(whyNot(name)), whyNot(name));
    const { session, driver, cwd, home } = await connectedAgent(name, { http: kind === "posted hooks" });
    if (name === "claude-code") {
      const settings = readFileSync(join(home.path, ".claude/settings.json"), "utf8");
      expect(settings.includes('"http"')).toBe(kind === "posted hooks");
    }
    const steps = [
      driver.write(join(cwd, "src/cart.ts"), "export {};"),
      driver.run("true || npm run deploy"),
      driver.run(`echo "${ERROR}"`),
      driver.run(`echo "${ERROR}"; exit 1`),
      ...SUBAGENT[name],
    ];
    const { requests } = await session(PROMPT, { cwd, steps });
    expect(requests.slice(0, 5).map(told)).toEqual([
      ["rule", "prompt"],
      ["rule", "prompt", "file"],
      ["rule", "prompt", "file", "command"],
      ["rule", "prompt", "file", "command"],
      ["rule", "prompt", "file", "command", "error"],
    ]);
    const ofSubagent = requests.find(({ text }) => !text.includes(PROMPT));
    expect(ofSubagent?.text).toContain(SAID.rule);
  });
});

test("the real Claude Code posts for nothing when Stillroom is off, and works on when it is down", async ({ skip }) => {
  skip(Boolean(whyNot("claude-code")), whyNot("claude-code"));
  const { session, driver, cwd, service } = await connectedAgent("claude-code");
  const steps = [driver.write(join(cwd, "src/cart.ts"), "export {};")];
  const off = await session(PROMPT, { cwd, steps, env: { STILLROOM_DISABLE: "1" } });
  expect(off.requests.flatMap(told)).toEqual([]);

  await service.stop();
  const down = await session(PROMPT, { cwd, steps: [driver.write(join(cwd, "new.ts"), "written")] });
  expect(readFileSync(join(cwd, "new.ts"), "utf8")).toBe("written\n");
  expect(down.requests.map(told)).toEqual([["rule"], ["rule"]]);
  expect(down.requests.at(-1)?.text).not.toMatch(/hook failed|ECONN|socket hang/);
});

test("doctor knows which hooks the real Codex has trusted", async ({ skip }) => {
  skip(Boolean(whyNot("codex")), whyNot("codex"));
  const home = makeHome();
  const { env, converse } = await realAgent(home, "codex");
  await (await planConnect(env, "codex")).apply();
  expect(await checkAgents(env)).toMatchObject([
    { status: "warning", message: expect.stringMatching(/skips.*SessionStart.*Stop/) },
  ]);

  const [, listed] = await converse(
    ["app-server"],
    [
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { id: 2, method: "hooks/list", params: {} },
    ],
  );
  for (const { key, currentHash } of listed.result.data[0].hooks) {
    appendFileSync(
      join(home.path, ".codex/config.toml"),
      `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    );
  }
  expect(await checkAgents(env)).toMatchObject([{ status: "ok" }]);

  const hooks = readFileSync(join(home.path, ".codex/hooks.json"), "utf8");
  home.write(".codex/hooks.json", hooks.replace('"timeout": 10', '"timeout": 11'));
  expect(await checkAgents(env)).toMatchObject([{ message: expect.stringMatching(/: SessionStart\.$/) }]);
});
