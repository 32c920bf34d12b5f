import { expect, test } from "vitest";
import { checkCollections } from "../../cli/doctor/collections.js";
import { withIndexes } from "../../indexers/indexes.js";
import { injectedCollections } from "../../notes/collections.js";
import { projectOf } from "../../notes/project.js";
import { makeHome } from "../support/home.js";
import { cloneIn } from "../support/hooks.js";

test("the notes that Claude Code, its subagents and Codex keep are indexed, outside the tiers", async () => {
  const home = makeHome();
  home.write(".claude/settings.json", '\uFEFF{"autoMemoryDirectory": "~/brain"}');
  for (const file of ["brain/MEMORY.md", ".claude/agent-memory/reviewer/MEMORY.md", ".codex/memories/MEMORY.md"])
    home.write(file, `Kept in ${file}.`);
  home.write(".codex/memories/raw_memories.md", "A draft.");
  const notes = await withIndexes(home.settings, async (indexes) => {
    await indexes.refresh();
    return indexes.metadata.list({}, { limit: 10 });
  });
  expect(notes.map(({ file, folderTier }) => [file, folderTier]).sort()).toEqual([
    ["claude-memory/MEMORY.md", undefined],
    ["claude-subagents/reviewer/MEMORY.md", undefined],
    ["codex-memories/MEMORY.md", undefined],
  ]);
  expect(injectedCollections(home.settings.collections).slice(4)).toEqual(["claude-memory"]);
});

test.each(["{", "[]", '{"autoMemoryDirectory": 5}', '{"autoMemoryDirectory": "~/"}', '{"autoMemoryDirectory": "a"}'])(
  "Claude Code's settings %s add no collection",
  (settings) => {
    const home = makeHome();
    home.write(".claude/settings.json", settings);
    expect(home.settings.collections).toHaveLength(4);
  },
);

test("doctor gives the command that indexes the notes kept inside a project", async () => {
  const home = makeHome();
  await projectOf(home.settings.paths, cloneIn(home, "shop", "git@example.com:acme/shop.git"));
  home.write("shop/.claude/agent-memory/reviewer/MEMORY.md", "Kept.");
  expect(checkCollections(home.settings).at(-1)?.fix).toMatch(/collection add .*agent-memory --name shop-agent-memory/);
  home.configure({ collections: { kept: { path: "~/shop/.claude/agent-memory", inject: false } } });
  expect(checkCollections(home.settings)).toMatchObject([{ status: "ok" }]);
});
