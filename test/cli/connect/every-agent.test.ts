import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readFixture, restore } from "../../support/agents/fixtures.js";
import { BIN, makeHome } from "../../support/home.js";

test("connect with no name finds the agents, asks once, reads their sessions and says what to ask", () => {
  const home = makeHome();
  const run = (input: string, ...args: string[]) =>
    spawnSync(process.execPath, [BIN, ...args], {
      env: { ...home.env, PATH: "" },
      cwd: home.path,
      input,
      encoding: "utf8",
    });
  expect(run("y\n", "connect").stderr).toContain("No agent has been used here yet");
  expect(run("", "connect", "--remove")).toMatchObject({ status: 0, stdout: "No agent is connected.\n" });

  restore(home, ["codex", "pi"].flatMap(readFixture));
  const plugin = join(home.path, ".pi/agent/extensions/stillroom.js");
  expect([run("n\n", "connect").status, existsSync(plugin)]).toEqual([1, false]);

  home.write(".cursor/mcp.json", "{ broken");
  const { status, stdout, stderr } = run("y\n", "connect");
  expect([status, stderr]).toEqual([3, expect.stringMatching(/Cursor is left out.*mcp\.json/)]);
  expect(stderr.match(/\[y\/N\]/g)).toHaveLength(1);
  expect(stdout).toMatch(
    /^Found Codex, Cursor, and pi\..*Codex is connected.*pi is connected.*Found 2 sessions.*shop \(2\)/s,
  );
  expect(stdout.split("Three things to ask")[1]?.match(/^ {2}".*\?"$/gm)).toHaveLength(3);
  expect([existsSync(plugin), existsSync(join(home.path, ".gemini"))]).toEqual([true, false]);
}, 120_000);
