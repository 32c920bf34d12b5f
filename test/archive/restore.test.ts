import { mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createToken } from "../../access/tokens.js";
import { restoreArchive } from "../../archive/restore.js";
import { verifyArchive } from "../../archive/verify.js";
import { readVersion } from "../../archive/versions.js";
import { appendJournal, readJournal } from "../../notes/journal.js";
import { lastingPauses, setPaused } from "../../notes/pause.js";
import { currentName, recordRename } from "../../notes/project-names.js";
import { sha256 } from "../../notes/text.js";
import { snapshot } from "../support/home.js";
import { makeArchivedHome, makeShare, noon } from "./support.js";

test("restores at three past times match copies taken then", async () => {
  const name = fc.constantFrom(
    "a.md",
    "A.md",
    "x/#4 R&D [50%].md",
    "🦉.md",
    "_journal/j.md",
    ".expired/2029-01-01/a.md",
  );
  const content = fc.option(fc.oneof(fc.constantFrom("", "same"), fc.uint8Array()), { freq: 3 });
  const days = fc.array(fc.array(fc.tuple(name, content), { minLength: 2 }), { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(days, async (edits) => {
    const home = makeArchivedHome();
    const { notes } = home.settings.paths;
    home.note("kept.md", "kept");
    const copies = [];
    for (const [day, changes] of edits.entries()) {
      for (const [file, bytes] of changes) {
        if (bytes === null) rmSync(join(notes, file), { force: true });
        else home.note(file, bytes);
      }
      await home.run(day + 1);
      copies.push(snapshot(notes));
    }
    for (const [day, copy] of copies.entries()) {
      const to = makeShare();
      await restoreArchive(home.settings, { to, at: noon(day + 1) });
      expect(snapshot(join(to, "memory"))).toEqual(copy);
    }
    expect((await verifyArchive(home.settings)).damage).toEqual([]);
  });
  await fc.assert(property, { numRuns: process.env.CI ? 100 : 8 });
});

test("overwrites nothing unasked, and keeps a live note that it is asked to overwrite", async () => {
  const home = makeArchivedHome();
  home.note("a.md", "archived");
  await home.run(1);
  const path = home.note("a.md", "newer");
  expect(await restoreArchive(home.settings, {})).toMatchObject({ restored: 0, conflicts: [path] });
  expect(await restoreArchive(home.settings, { overwrite: true })).toMatchObject({ restored: 1, conflicts: [] });
  expect(snapshot(home.settings.paths.notes)).toEqual({ "a.md": "archived" });
  expect(String(await readVersion(home.settings, sha256("newer")))).toBe("newer");
});

test("damage costs only the damaged file", async () => {
  const home = makeArchivedHome();
  for (const name of ["a.md", "b.md"]) home.note(name, name);
  await home.run(1);
  writeFileSync(join(home.root, "current/a.md"), "rot!");
  const to = makeShare();
  expect((await restoreArchive(home.settings, { to })).damage).toEqual(["memory/a.md has no intact copy"]);
  expect(snapshot(to)).toEqual({ "memory/b.md": "b.md" });
});

test("a new machine recovers notes, digests and journal from the archive alone, also after a run of its own", async () => {
  const old = makeArchivedHome(makeShare());
  old.note("shared/a.md", "note");
  old.write(join(old.settings.paths.digests, "p/d.md"), "digest");
  await appendJournal(old.settings.paths, [{ event: "forget", actor: "old" }]);
  await old.run(1);

  const fresh = makeArchivedHome(old.root);
  const { paths } = fresh.settings;
  mkdirSync(paths.notes, { recursive: true });
  await appendJournal(paths, [{ event: "use", actor: "fresh" }]);
  expect(await fresh.run(2)).toMatchObject({ counts: { removed: 0 }, problems: [] });
  expect(await restoreArchive(fresh.settings, {})).toMatchObject({ restored: 3, conflicts: [], damage: [] });
  expect([snapshot(paths.notes), snapshot(paths.digests)]).toEqual([{ "shared/a.md": "note" }, { "p/d.md": "digest" }]);
  const actors = [...readJournal(paths)].flatMap(({ entries }) => entries.map(({ actor }) => actor));
  expect(actors.sort()).toEqual(["fresh", "old"]);

  rmSync(join(paths.notes, "shared/a.md"));
  expect((await fresh.run(3)).counts.removed).toBe(1);
});

test("a new machine gets each note's modification time, the tokens, and the old settings beside its own", async () => {
  const share = makeShare();
  const [old, fresh] = [makeArchivedHome(share), makeArchivedHome(share)];
  const config = old.configure({ archive: { path: share }, schedule: { distil: false } });
  const path = old.note("undated.md", "The kiln is fired on Sundays.");
  const { id } = await createToken(old.settings.paths, { user: "ana" });
  await old.run(1);
  const saved = new Date("2021-05-06T07:08:09Z");
  utimesSync(path, saved, saved);
  expect((await old.run(2)).counts).toMatchObject({ changed: 0 });

  await fresh.run(3);
  const { settings, conflicts } = await restoreArchive(fresh.settings, {});
  const { notes, state, config: own } = fresh.settings.paths;
  expect([settings, conflicts]).toEqual([[`${own}.archived`, join(state, "tokens.json")], []]);
  expect(statSync(join(notes, "undated.md")).mtime).toEqual(saved);
  expect(readFileSync(`${own}.archived`)).toEqual(readFileSync(config));
  expect(readFileSync(join(state, "tokens.json"), "utf8")).toContain(id);
});

test("a new machine gets the renames and pauses, and what it did itself since still holds", async () => {
  const share = makeShare();
  const [old, fresh] = [makeArchivedHome(share), makeArchivedHome(share)];
  const [before, paths] = [old.settings.paths, fresh.settings.paths];
  const pause = (where, name, paused, day) => setPaused(where, { kind: "folder", name }, paused, noon(day));
  old.note("kiln.md", "The kiln is fired on Sundays.");
  await recordRename(before, "kiln", "oven");
  pause(before, "/srv/diary", true, 1);
  pause(before, "/srv/taxes", true, 1);
  pause(before, "/srv/taxes", false, 2);
  await old.run(2);
  await recordRename(paths, "oven", "furnace");
  pause(paths, "/srv/taxes", true, 3);
  await fresh.run(3);

  const { settings } = await restoreArchive(fresh.settings, {});
  expect(settings).toEqual(["project-names.jsonl", "pauses.jsonl"].map((name) => join(paths.state, name)));
  expect(currentName(paths, "kiln")).toBe("furnace");
  expect(lastingPauses(paths).map(({ name }) => name)).toEqual(["/srv/diary", "/srv/taxes"]);
  expect((await restoreArchive(fresh.settings, {})).settings).toBeUndefined();
});
