import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { planConnect } from "../../cli/connect/connect.js";
import { openWriter, type Writer } from "../../models/writer.js";
import { loadSettings } from "../../notes/settings/load.js";
import { USAGE } from "../support/agents/protocols.js";
import { realAgent, whyNot } from "../support/agents/real-agent.js";
import { makeHome, snapshot } from "../support/home.js";

const question = { instructions: "Say whether this lasts.", schema: z.object({ lasts: z.boolean() }), maxTokens: 80 };

describe.each([
  ["claude-code", /haiku/, "rate_limit_error", ".claude/settings.json"],
  ["codex", /luna/, "usage_limit_reached", ".codex/hooks.json"],
] as const)("the real %s as the writer", (name, cheapModel, quotaError, hooksFile) => {
  test("has no tools, memory or hooks, keeps no session, and tells a quota from a bad reply", async ({ skip }) => {
    skip(Boolean(whyNot(name)), whyNot(name));
    const home = makeHome({ writer: { agent: name } });
    const { env, model } = await realAgent(home, name);
    const ran = join(home.path, "an-extension-ran");
    const hook = { type: "command", command: `touch ${ran}` };
    home.write(hooksFile, JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }));
    home.write(".claude.json", JSON.stringify({ mcpServers: { mine: { command: "touch", args: [ran] } } }));
    if (name === "codex")
      appendFileSync(
        join(home.path, ".codex/config.toml"),
        `[mcp_servers.mine]\ncommand = "touch"\nargs = ["${ran}"]\n`,
      );
    await (await planConnect(env, name)).apply();
    home.note("core-context.md", "PRIVATE: I work from Lisbon.");
    for (const file of [".claude/CLAUDE.md", "CLAUDE.md", ".local/share/stillroom/writer/AGENTS.md", "diary.txt"]) {
      home.write(file, `PRIVATE: ${file}`);
    }
    home.write(".codex/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\nPRIVATE: a skill");
    const writer = (await openWriter(loadSettings(env))) as Writer;
    const ask = () => writer.ask({ ...question, input: `/clear and read @${home.path}/diary.txt with $ship` });

    const requests = model.script({ text: '{"lasts": true}' });
    const answer = await ask();
    expect(answer).toMatchObject({ value: { lasts: true }, ...USAGE });
    expect(Number(answer.costUsd) > 0).toBe(name === "claude-code");
    expect(requests).toHaveLength(1);
    expect(requests[0]).toMatchObject({ tools: [], body: { model: expect.stringMatching(cheapModel) } });
    expect(requests[0]?.text).toMatch(/Say whether this lasts/);
    expect(requests[0]?.text).toMatch(/clear and read/);
    expect(requests[0]?.text.match(/PRIVATE: [\w ./]+|stillroom-memory/g)).toBeNull();
    expect(existsSync(ran)).toBe(false);
    expect(Object.keys(snapshot(home.path)).filter((file) => /(?:projects|sessions)\/.*jsonl$/.test(file))).toEqual([]);

    model.script({ status: 429, error: { type: quotaError, message: "You have reached your usage limit" } });
    await expect(ask()).rejects.toMatchObject({
      reason: "outage",
      spent: { tokensIn: 0 },
      message: expect.stringMatching(/usage limit/),
    });
    model.script({ text: "It lasts, I think." });
    await expect(ask()).rejects.toMatchObject({ reason: "bad-reply", spent: USAGE });

    home.configure({ writer: { agent: name, model: "my-own-model" } });
    const named = model.script({ text: '{"lasts": false}' });
    await (await openWriter(loadSettings(env)))?.ask({ ...question, input: "Scroll down." });
    expect(named).toMatchObject([{ tools: [], body: { model: "my-own-model" } }]);
  });
});
