import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { planConnect } from "../../../cli/connect/connect.js";
import { checkAgents } from "../../../cli/doctor/agents.js";
import { shellLine } from "../../../notes/command.js";
import { untilDigested } from "../../../services/hooks/digests.js";
import { BIN, makeHome, ROOT, snapshot } from "../home.js";
import { cloneIn } from "../hooks.js";
import { freePort, served } from "../service.js";
import { realAgent } from "./real-agent.js";
import type { ModelRequest } from "./scripted-model.js";

/** The commands of docs/agents.md. */
const INSTALL = {
  "claude-code": [
    ["plugin", "marketplace", "add", ROOT],
    ["plugin", "install", "stillroom@stillroom"],
  ],
  codex: [
    ["plugin", "marketplace", "add", ROOT],
    ["plugin", "add", "stillroom@stillroom"],
  ],
  gemini: [["extensions", "install", join(ROOT, "plugins/gemini"), "--consent"]],
};

/** Installs the plugin by the real agent's own command, and expects its hooks, skill and tools to work in a session. */
export async function expectPluginToWork(name: keyof typeof INSTALL) {
  const home = makeHome();
  const cwd = cloneIn(home, "shop", "git@example.com:acme/shop.git");
  home.note("tabs.md", "---\nkind: instruction\n---\n# Makefiles\n\nIndent every Makefile with tabs, never spaces.");
  home.note("check.md", "---\ncommands: [sleep 5]\n---\n# Waiting\n\nA wait needs the office VPN.");
  const script = `#!/bin/sh\nSTILLROOM_HOOK_TIMEOUT_MS=30000 exec ${shellLine([process.execPath, BIN])} "$@"\n`;
  chmodSync(home.write("bin/stillroom", script), 0o755);
  const service = await served(home, ["memory"], { memory: await freePort() });
  const { start, session, allow, driver, env } = await realAgent(home, name);
  await allow(service.urls.memory as string);
  for (const args of INSTALL[name]) expect(await start(args)).toMatchObject({ code: 0 });

  const input = { text: "The shop shuts on Sundays." };
  const remember = ({ tools }: ModelRequest) =>
    name === "claude-code"
      ? { tool: "mcp__plugin_stillroom_stillroom__remember", input }
      : (driver.remember?.(input) ?? { tool: tools.find((tool) => /stillroom.*remember/.test(tool)) ?? "none", input });
  const args = name === "claude-code" ? ["mcp__plugin_stillroom_stillroom"] : [];
  // A headless agent does not wait for its MCP servers to start.
  const { requests } = await session("Carry on.", { cwd, steps: [driver.run("sleep 5"), remember], args });
  const has = (text: string | undefined, pattern: RegExp) => pattern.test(text ?? "");
  expect({
    rule: has(requests[0]?.text, /with tabs, never/),
    skill: has(requests[0]?.text, /stillroom:stillroom: \(file|Use the user's long-term memory/),
    lesson: has(requests[1]?.text, /office VPN/),
  }).toEqual({ rule: true, skill: true, lesson: true });
  expect(Object.values(snapshot(join(home.path, ".claude/memory/remembered/shop"))).join()).toContain(input.text);

  expect((await planConnect(env, name)).isChange).toBe(false);
  expect(await checkAgents(env)).toMatchObject([{ status: "ok", message: expect.stringContaining("plugin") }]);
  await untilDigested(home.settings.paths, 60_000);
}
