import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../../archive/editor.js";
import { repairArchive } from "../../../archive/repair.js";
import { restoreArchive } from "../../../archive/restore.js";
import { verifyArchive } from "../../../archive/verify.js";
import { purge } from "../../../memory/archive/purge.js";
import { searchArchived } from "../../../memory/archive/search.js";
import { sha256 } from "../../../notes/text.js";
import { expire } from "../../../promoters/expire.js";
import { promote } from "../../../promoters/promote/job.js";
import { makeArchivedHome, makeShare, noon } from "../../archive/support.js";
import { makeRun, snapshot } from "../../support/home.js";
import { indexesOf } from "../../support/indexes.js";

const SECRET = "quokkapassword";
const owner = { actor: "owner" };
const holders = (home) =>
  Object.entries(snapshot(home.path)).flatMap(([path, text]) => (text.includes(SECRET) ? path : []));

test("leaves no byte of a note anywhere, nor of what came from it, and the chain still verifies", async () => {
  const home = makeArchivedHome();
  const { settings } = home;
  const { notes } = settings.paths;
  const path = join(notes, "leak.md");
  const draft = home.note("draft.md", `The key is ${SECRET}.`);
  home.note("other.md", "Backups run at night.");
  await home.run(1);
  renameSync(draft, path);
  await home.run(2);
  const edited = home.note("leak.md", `The key is still ${SECRET}.`);
  home.note("lapsed.md", `---\npromoted_from: leak.md\nexpires: 2029-01-01\n---\n${SECRET}\n`);
  const deleted = home.note("deleted.md", `---\npromoted_from: "[[lapsed]]"\n---\n${SECRET}\n`);
  home.note("distilled/only.md", `---\npromoted_from: [memory/leak.md]\n---\nUse ${SECRET}.\n`);
  const lines = `- Use ${SECRET}. [1](../leak.md)\n- Backups run at night. [1](../other.md)\n`;
  home.note("distilled/mixed.md", `---\npromoted_from: [memory/leak.md, memory/other.md]\n---\n${lines}`);
  await home.run(3);
  writeFileSync(join(home.root, "current/leak.md"), `Damaged ${SECRET}`);
  await repairArchive(settings);
  const indexes = await indexesOf(home);
  rmSync(deleted);
  await expire(indexes, makeRun({ now: noon(4) }));
  await home.run(4);
  const before = sha256(`The key is still ${SECRET}.`);
  await applyChanges(settings, [{ path: edited, before, content: `Spooled ${SECRET}` }], owner);
  await indexes.refresh();
  await promote(indexes, makeRun());
  expect((await searchArchived(settings, SECRET)).hits).toHaveLength(2);

  const plan = await purge(indexes, { note: "leak", confirmed: false }, owner);
  expect(plan).toMatchObject({ done: false, trimmed: [join(notes, "distilled/mixed.md")] });
  expect(plan.erased).toHaveLength(5);
  expect(holders(home)).toContain(".claude/memory/leak.md");

  await purge(indexes, { note: "leak", confirmed: true }, owner);
  expect(holders(home)).toEqual([]);
  expect(snapshot(notes)).toEqual({
    "other.md": "Backups run at night.",
    "distilled/mixed.md": "---\npromoted_from: [memory/other.md]\n---\n- Backups run at night. [1](../other.md)\n",
  });
  expect(indexes.metadata.events({ event: "purge" }).map(({ note }) => note)).toContain("memory/leak.md");

  await home.run(5);
  expect(holders(home)).toEqual([]);
  expect(await verifyArchive(settings)).toMatchObject({ damage: [], unlisted: [] });
  const to = makeShare();
  expect((await restoreArchive(settings, { to, at: noon(3) })).damage).toEqual([]);
  expect(Object.keys(snapshot(join(to, "memory")))).toEqual(["other.md"]);
  expect(await purge(indexes, { note: "leak", confirmed: true }, owner)).toMatchObject({ erased: [], done: true });
});

test("erases the only note there is, before any archive run", async () => {
  const home = makeArchivedHome();
  home.note("leak.md", SECRET);
  await purge(await indexesOf(home), { note: "leak.md", confirmed: true }, owner);
  expect(holders(home)).toEqual([]);
});

test("erases nothing while the archive is unmounted, or when the name is unknown", async () => {
  const home = makeArchivedHome(makeShare());
  home.note("leak.md", SECRET);
  await home.run(1);
  const indexes = await indexesOf(home);
  await expect(purge(indexes, { note: "lake", confirmed: true }, owner)).rejects.toMatchObject({ code: "not_found" });
  renameSync(home.root, `${home.root}-away`);
  await expect(purge(indexes, { note: "leak", confirmed: true }, owner)).rejects.toMatchObject({
    code: "archive_missing",
  });
  expect(holders(home)).toContain(".claude/memory/leak.md");
});
