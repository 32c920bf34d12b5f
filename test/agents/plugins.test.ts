import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hooksFile } from "../../cli/connect/hook-entries.js";
import { withEntries } from "../../cli/connect/rewrite.js";
import { shellLine } from "../../notes/command.js";
import { expectPluginToWork } from "../support/agents/plugins.js";
import { whyNot } from "../support/agents/real-agent.js";
import { BIN, ROOT } from "../support/home.js";

const read = (...path: string[]) => readFileSync(join(ROOT, ...path), "utf8");

// An agent copies a plugin's folder when it installs it, so no file can be shared between them.
test.each([
  ["claude-code", ".claude-plugin/plugin.json"],
  ["codex", ".codex-plugin/plugin.json"],
  ["gemini", "gemini-extension.json"],
] as const)("the plugin for %s has the hooks that connect writes, the one skill and this version", (name, manifest) => {
  const hooks = withEntries(hooksFile(name, "", [BIN], {}), "").text.replaceAll(shellLine([BIN]), "stillroom");
  expect(JSON.parse(read("plugins", name, "hooks/hooks.json"))).toEqual(JSON.parse(hooks));
  expect(read("plugins", name, "skills/stillroom/SKILL.md")).toBe(
    read("plugins/claude-code/skills/stillroom/SKILL.md"),
  );
  expect(JSON.parse(read("plugins", name, manifest)).version).toBe(JSON.parse(read("package.json")).version);
});

test.for(["claude-code", "codex"] as const)(
  "the real %s installs its plugin from this folder, and has memory",
  { timeout: 200_000 },
  async (name, { skip }) => {
    skip(Boolean(whyNot(name)), whyNot(name));
    await expectPluginToWork(name);
  },
);
