import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planConnect } from "../../../cli/connect/connect.js";
import { makeHome } from "../../support/home.js";
import { cloneIn, connected } from "../../support/hooks.js";
import { served } from "../../support/service.js";

// Cursor runs only with an account, so its hooks are fired here with the input that its documents describe.

test("Cursor's hooks answer in its shapes, and Claude Code's then stay silent for it", async () => {
  const home = makeHome();
  const root = cloneIn(home, "shop", "git@example.com:acme/shop.git");
  home.note("tabs.md", "---\nkind: instruction\n---\n# Makefiles\n\nIndent every Makefile with tabs.");
  home.note("rule.md", '---\nerrors: ["error: no rule"]\n---\n# No rule\n\nStop the stray storybook first.');
  await served(home, ["memory"]);
  const common = { conversation_id: "c", cursor_version: "2.0", workspace_roots: [root] };
  const claude = await connected(home, "claude-code");
  expect((await claude("SessionStart", { ...common, cwd: root })).context).toContain("with tabs");

  await (await planConnect({ ...home.env, STILLROOM_HOOK_TIMEOUT_MS: "30000" }, "cursor")).apply();
  const { hooks } = JSON.parse(readFileSync(join(home.path, ".cursor/hooks.json"), "utf8"));
  const fire = (event: string, input: object) =>
    new Promise((done) => {
      const child = exec(hooks[event][0].command, { env: { HOME: home.path } }, (_, out) =>
        done(JSON.parse(out || "{}")),
      );
      child.stdin?.end(JSON.stringify({ ...common, ...input }));
    });
  expect(await fire("sessionStart", {})).toEqual({ additional_context: expect.stringContaining("with tabs") });
  const failure = { tool_input: { command: "make" }, error_message: "error: no rule" };
  expect(await fire("postToolUseFailure", failure)).toEqual({
    additional_context: expect.stringContaining("storybook"),
  });
  expect((await claude("SessionStart", { ...common, cwd: root })).stdout).toBe("");
});
