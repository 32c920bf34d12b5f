import { join } from "node:path";
import { expect, test } from "vitest";
import { planConnect } from "../../cli/connect/connect.js";
import { checkAgents } from "../../cli/doctor/agents.js";
import { INSTRUCTION_FILES, instructionFilesOf } from "../../notes/agents.js";
import { untilDigested } from "../../services/hooks/digests.js";
import { DRIVERS } from "../support/agents/drivers.js";
import { recordFixture, SESSION } from "../support/agents/fixtures.js";
import { type RealAgentName, realAgent, whyNot } from "../support/agents/real-agent.js";
import type { ModelRequest } from "../support/agents/scripted-model.js";
import { makeHome } from "../support/home.js";
import { cloneIn } from "../support/hooks.js";
import { freePort, served } from "../support/service.js";

// `.ci/every-agent` installs the programs and runs this. With STILLROOM_TEST_RECORD=1 this also makes the readers' fixtures anew.

const SAID = {
  rule: "with tabs, never spaces",
  prompt: "dock 5439",
  command: "office VPN",
  error: "stray storybook",
  file: "whole cents",
};
const LESSON = { text: "Create the page's file before running the shop's checks.", kind: "instruction" };
/** Hermes's hooks and OpenClaw's plugin add nothing to a tool's result. */
const WITHOUT_TOOL_HOOKS = ["hermes", "openclaw"];

const told = (text: string) => Object.entries(SAID).flatMap(([moment, words]) => (text.includes(words) ? moment : []));

test.for(Object.keys(DRIVERS) as RealAgentName[])(
  "the real %s is told each lesson at its moment, and what it learns reaches another agent",
  { timeout: 400_000 },
  async (name, { skip }) => {
    const otherName = name === "claude-code" ? "codex" : "claude-code";
    skip(Boolean(whyNot(name) ?? whyNot(otherName)), whyNot(name) ?? whyNot(otherName));
    const home = makeHome();
    const cwd = cloneIn(home, "shop", "git@example.com:acme/shop.git");
    home.write("shop/check.sh", `test -f ${SESSION.file} || { echo '${SESSION.error}' >&2; exit 2; }\n`);
    home.note("tabs.md", `---\nkind: instruction\n---\n# Makefiles\n\nIndent every Makefile ${SAID.rule}.`);
    home.note(
      "ferry.md",
      `# Night ferry\n\nParcels for the night ferry, such as the crème page's, go to ${SAID.prompt}.`,
    );
    home.note("check.md", `---\ncommands: [${SESSION.command}]\n---\n# Checks\n\nA check needs the ${SAID.command}.`);
    home.note("rule.md", `---\nerrors: ["${SESSION.error}"]\n---\n# No rule\n\nStop the ${SAID.error} first.`);
    home.note("totals.md", `---\nfiles: [${SESSION.file}]\n---\n# Totals\n\nKeep totals in ${SAID.file}.`);
    // It is told what its first choice of file states, so no hook need repeat that.
    for (const file of INSTRUCTION_FILES) home.write(`shop/${file}`, `Stated in ${file}.\n`);
    const service = await served(home, ["memory"], { memory: await freePort() });
    await service.indexes.semantic.catchUp();
    async function connected(agentName: RealAgentName) {
      const agent = await realAgent(home, agentName);
      await agent.allow(service.urls.memory as string);
      await (await planConnect({ ...agent.env, STILLROOM_HOOK_TIMEOUT_MS: "30000" }, agentName)).apply();
      return agent;
    }

    const { session, driver, env } = await connected(name);
    const run = driver.run(SESSION.command);
    const remember = ({ tools }: ModelRequest) =>
      driver.remember?.(LESSON) ?? {
        tool: tools.find((tool) => /stillroom.*remember/.test(tool)) ?? "none",
        input: LESSON,
      };
    const steps = [run, driver.write(join(cwd, SESSION.file), "all:"), run, remember];
    // Long enough for OpenClaw to compress it.
    const reply = SESSION.done.padEnd(name === "openclaw" ? 1200 : 0);
    const { requests } = await session(SESSION.ask, { cwd, steps, reply });
    if (process.env.STILLROOM_TEST_RECORD) recordFixture(home, name);
    const [early, all] = [["rule", "prompt"], Object.keys(SAID)];
    const expected = WITHOUT_TOOL_HOOKS.includes(name)
      ? [early, early, early]
      : [early, [...early, "command", "error"], all];
    const heard = requests.map(({ text }) => told(text));
    // Cline waits only 3 s for a hook, so on a busy machine it is told a step later.
    if (name === "cline") expect.soft(heard.at(-1)).toEqual(all);
    else expect.soft(heard.slice(0, 3)).toEqual(expected);
    expect.soft(requests[0]?.text.match(/Stated in \w+\.md/g)).toContain(`Stated in ${instructionFilesOf(name)[0]}`);
    if (name !== "codex") expect.soft(await checkAgents(env)).toMatchObject([{ status: "ok" }]);

    const other = await connected(otherName);
    const next = await other.session("Carry on.", { cwd });
    const opening = next.requests[0]?.text.match(/<stillroom-memory>.*?<\/stillroom-memory>/g)?.join();
    expect.soft(opening).toContain(LESSON.text);
    expect.soft(opening).toMatch(new RegExp(`Last session \\(${name}, shop.*It builds now`));
    // Otherwise the last session's digest is still being written when its home is removed.
    await untilDigested(home.settings.paths, 60_000);
  },
);

test.for((Object.keys(DRIVERS) as RealAgentName[]).filter((name) => instructionFilesOf(name).length > 1))(
  "the real %s loads its second choice of instruction file where the first is missing",
  { timeout: 200_000 },
  async (name, { skip }) => {
    skip(Boolean(whyNot(name)), whyNot(name));
    const home = makeHome();
    const cwd = cloneIn(home, "shop", "git@example.com:acme/shop.git");
    home.write(`shop/${instructionFilesOf(name)[1]}`, "Stated in the second.\n");
    const { requests } = await (await realAgent(home, name)).session("Carry on.", { cwd });
    expect(requests[0]?.text.includes("Stated in the second.")).toBe(true);
  },
);
