import { join } from "node:path";
import { expect, test } from "vitest";
import { Instructions } from "../../../memory/moments/instructions.js";
import { momentRequest } from "../../../services/hooks/request.js";
import { makeHome } from "../../support/home.js";
import { cloneIn } from "../../support/hooks.js";
import { makeMemory } from "../views/support.js";

test.each([
  ["Always use pnpm, not npm.", "\uFEFF# Tools\r\n\r\n* **Use** `pnpm`,\r\n  not npm\r\n* Be kind\r\n", true],
  ["Never open the kiln door.", "Wait a day. Do not open the kiln door!", true],
  ["Use pnpm, not npm.", "Use npm, not pnpm.", false],
  ["Never squash commits.", "Squash commits.", false],
  ["Serve on port 8080.", "Serve on port 8081.", false],
  ["Use tabs.", "In the old Makefiles of the vendor folder, use tabs.", false],
  ["Use tabs. Wrap at column 80.", "Use tabs.", false],
  ["Use tabs.", "<!-- Use tabs. -->", false],
])("whether %j is stated by %j: %s", (lesson, file, isStated) => {
  const home = makeHome();
  home.write("AGENTS.md", file);
  expect(new Instructions([home.path], ["AGENTS.md"]).states(lesson)).toBe(isStated);
});

test("a lesson is served at no moment to an agent whose own instruction file states it", async () => {
  const m = makeMemory({ schedule: { digest: false } });
  const project = makeHome();
  const cwd = join(cloneIn(project, "kiln", "git@example.com:acme/kiln.git"), "src");
  project.write("kiln/src/a.ts", "");
  const [rule, fix] = ["Never open the door while it is hot.", "The burner lights only after the flue is cleared."];
  m.note("rule", { id: "m-rule", project: "kiln", kind: "instruction" }, rule);
  m.note("fix", { id: "m-fix", project: "kiln", kind: "fix", commands: ["make fire"] }, fix);
  async function told(agent: string, transcript?: string) {
    const input = { cwd, startFolder: cwd, transcript, command: "make fire", prompt: "why does the burner not light?" };
    const texts = [];
    for (const event of ["session-start", "prompt", "before-tool"] as const)
      texts.push((await m.ask("moment", momentRequest(event, agent, input, "kiln"))).text);
    return texts.map((text) => [rule, fix].filter((lesson) => text.includes(lesson)).length);
  }
  const [all, none] = [await told("codex"), [0, 0, 0]];
  expect(all).toEqual([2, 1, 1]);

  project.write("kiln/AGENTS.md", `- ${rule}\n- ${fix}\n`);
  project.write("kiln/CLAUDE.md", "Be kind.\n");
  expect(await told("codex")).toEqual(none);
  expect(await told("claude-code", "/made-up/rollout-1.jsonl")).toEqual(none);
  expect(await told("claude-code")).toEqual(all);
  expect(await told("gemini")).toEqual(all);
  project.write("kiln/CLAUDE.md", "@AGENTS.md\n");
  expect(await told("claude-code")).toEqual(none);
});
