import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChanges } from "../../archive/editor.js";
import { checkStateFormat } from "../../archive/format.js";
import { archiveHealth } from "../../archive/health.js";
import { versionsOf } from "../../archive/history.js";
import { archive } from "../../archive/job.js";
import { absentMount } from "../../archive/mount.js";
import { nameOfPlace, shelfPath } from "../../archive/names.js";
import { initArchive } from "../../archive/open.js";
import { restoreArchive } from "../../archive/restore.js";
import { verifyArchive } from "../../archive/verify.js";
import { readVersion } from "../../archive/versions.js";
import { sha256 } from "../../notes/text.js";
import { makeRun, snapshot } from "../support/home.js";
import { makeArchivedHome, makeShare, noon } from "./support.js";

const shelves = (root) =>
  Object.fromEntries(
    Object.entries(snapshot(root)).filter(([path]) => /^(current|changes)\/(?!.*_journal)/.test(path)),
  );

test("keeps every tier, and every version of a note that changes twice in a day", async () => {
  const home = makeArchivedHome();
  home.note("distilled/page.md", "page");
  home.write(join(home.settings.paths.digests, "shop/d.md"), "digest");
  home.write(".claude/skills/x/SKILL.md", "only indexed");
  for (const text of ["one", "two", "six"]) {
    home.note("shared/a.md", text);
    await home.run(1);
  }
  rmSync(join(home.settings.paths.notes, "shared/a.md"));
  expect((await home.run(2)).counts).toEqual({ added: 0, changed: 0, removed: 1, unchanged: 2 });
  expect(shelves(home.root)).toEqual({
    "changes/2030-01-01/shared/a.md": "one",
    "changes/2030-01-01/_2/shared/a.md": "two",
    "current/shared/a.md": "six",
    "current/distilled/page.md": "page",
    "current/_session-digests/shop/d.md": "digest",
  });
  expect(await verifyArchive(home.settings)).toEqual({ manifests: 4, files: 5, damage: [], unlisted: [] });
});

test("a dry run and a repeat change nothing", async () => {
  const home = makeArchivedHome();
  home.note("a.md", "one");
  const before = snapshot(join(home.path, ".claude"));
  expect((await home.run(1, { dryRun: true })).counts.added).toBe(1);
  expect([existsSync(home.root), snapshot(join(home.path, ".claude"))]).toEqual([false, before]);
  await home.run(1);
  const archived = snapshot(home.root);
  await home.run(2);
  home.note("a.md", "two");
  expect((await home.run(3, { dryRun: true })).counts.changed).toBe(1);
  expect(snapshot(home.root)).toEqual(archived);
  expect((await home.run(3)).counts.changed).toBe(1);
});

test("drains the spool, so versions that lived between two runs are kept", async () => {
  const home = makeArchivedHome(makeShare());
  const path = home.note("a.md", "typed");
  await applyChanges(home.settings, [{ path, before: sha256("typed"), content: "job" }], { actor: "test" });
  await applyChanges(home.settings, [{ path, before: sha256("job"), content: null }], { actor: "test" });
  expect((await archiveHealth(home.settings)).spooled).toBe(2);
  await home.run(1);
  expect(shelves(home.root)).toEqual({ "changes/2030-01-01/a.md": "typed", "current/a.md": "job" });
  expect(await archiveHealth(home.settings)).toMatchObject({ spooled: 0, files: 1, versions: 2 });
  expect(String(await readVersion(home.settings, sha256("typed")))).toBe("typed");
});

test("adopts Forge's archive where it lies", async () => {
  const home = makeArchivedHome(makeShare());
  const forge = { "changes/2029-06-02/a.md": "first", "current/a.md": "second", "current/gone.md": "deleted" };
  for (const [at, text] of Object.entries(forge)) {
    const time = new Date(at.startsWith("changes") ? "2029-05-01" : "2029-06-01");
    utimesSync(home.write(join(home.root, at), text), time, time);
  }
  home.note("a.md", "third");
  expect((await home.run(1)).counts).toMatchObject({ adopted: 3, changed: 1 });
  expect(shelves(home.root)).toEqual({ ...forge, "changes/2030-01-01/a.md": "second", "current/a.md": "third" });

  for (const [at, expected] of [
    [new Date("2029-05-15"), { "memory/a.md": "first" }],
    [new Date("2029-07-01"), { "memory/a.md": "second", "memory/gone.md": "deleted" }],
    [noon(1), { "memory/a.md": "third" }],
  ] as const) {
    const to = makeShare();
    await restoreArchive(home.settings, { to, at });
    expect(snapshot(to)).toEqual(expected);
  }
});

test("a file that something else put on a shelf is kept, not overwritten", async () => {
  const home = makeArchivedHome();
  await home.run(1);
  home.write(join(home.root, "current/a.md"), "stray");
  home.note("a.md", "note");
  await home.run(2);
  expect(shelves(home.root)).toEqual({ "changes/2030-01-02/a.md": "stray", "current/a.md": "note" });
  expect((await verifyArchive(home.settings)).damage).toEqual([]);
});

test("a note may become a folder", async () => {
  const home = makeArchivedHome();
  const path = home.note("a.md", "file");
  await home.run(1);
  rmSync(path);
  home.note("a.md/b.md", "inside");
  await home.run(2);
  expect(Object.values(shelves(home.root)).sort()).toEqual(["file", "inside"]);
  expect((await verifyArchive(home.settings)).damage).toEqual([]);
});

test("an unmounted archive is never filled", async () => {
  const home = makeArchivedHome(makeShare());
  home.note("a.md", "one");
  await home.run(1);
  renameSync(home.root, `${home.root}-away`);
  await expect(home.run(2)).rejects.toMatchObject({ code: "archive_missing" });
  mkdirSync(home.root);
  await expect(home.run(2)).rejects.toMatchObject({ code: "archive_missing" });
  await expect(verifyArchive(home.settings)).rejects.toMatchObject({ code: "archive_missing" });
  expect(readdirSync(home.root)).toEqual([]);

  expect(await initArchive(home.settings)).toBe(true);
  expect((await home.run(2)).counts.added).toBe(1);
});

test("another archive at the same path is refused until it is accepted", async () => {
  const [home, other] = [makeArchivedHome(), makeArchivedHome()];
  for (const one of [home, other]) {
    one.note("a.md", one.path);
    await one.run(1);
  }
  rmSync(home.root, { recursive: true });
  renameSync(other.root, home.root);
  await expect(home.run(2)).rejects.toMatchObject({ code: "conflict" });
  await initArchive(home.settings);
  expect((await home.run(2)).counts.changed).toBe(1);
});

test("on the first run, a missing folder or a mount point that fstab lists is not taken for empty", async () => {
  await expect(makeArchivedHome(join(makeShare(), "absent")).run(1)).rejects.toMatchObject({ code: "archive_missing" });
  const fstab = "# nas:/x /srv nfs\n/dev/sda1 / ext4 defaults\nnas:/export\t/srv/my\\040nas/\tnfs defaults 0 0\n";
  expect(absentMount("/srv/my nas/memory", fstab, "/dev/sda1 / ext4 rw\n")).toBe("/srv/my nas");
  expect(absentMount("/srv/my nas/memory", fstab, "nas:/export /srv/my\\040nas nfs rw\n")).toBeUndefined();
  expect(absentMount("/srv/other", fstab, "/dev/sda1 / ext4 rw\n")).toBeUndefined();
});

test("a notes folder that is unmounted is not recorded as deleted", async () => {
  const home = makeArchivedHome();
  const { notes } = home.settings.paths;
  home.note("a.md", "one");
  await home.run(1);
  renameSync(notes, `${notes}-away`);
  mkdirSync(notes);
  expect(await home.run(2)).toMatchObject({ counts: { removed: 0 }, problems: [expect.stringContaining(notes)] });
});

test("a damaged inventory is rebuilt from the manifests", async () => {
  const home = makeArchivedHome();
  home.note("a.md", "one");
  await home.run(1);
  writeFileSync(join(home.settings.paths.state, "inventory.sqlite"), "not a database, but long enough".repeat(99));
  expect((await home.run(2)).counts).toMatchObject({ added: 0, unchanged: 1 });
});

test("state or an archive from a newer version is refused", async () => {
  const home = makeArchivedHome();
  await home.run(1);
  home.write(join(home.root, "archive.json"), '{"format": 2}');
  await expect(home.run(2)).rejects.toMatchObject({ code: "newer_state" });
  checkStateFormat(home.settings.paths);
  home.write(join(home.settings.paths.state, "format.json"), '{"format": 2}');
  expect(() => checkStateFormat(home.settings.paths)).toThrow(/newer Stillroom/);
});

test("no two files share a place on the shelves", () => {
  const part = fc.constantFrom("a.md", "journal", "_journal", "__journal", "_other", "_session-digests", "_x");
  const name = fc.tuple(fc.constantFrom("memory", "journal", "other"), fc.array(part, { minLength: 1 }));
  fc.assert(
    fc.property(
      name,
      (parts) => nameOfPlace(`current/${shelfPath(parts.flat().join("/"))}`) === parts.flat().join("/"),
    ),
  );
});

test("a run in many small batches keeps what one batch would", async () => {
  const states = [];
  for (const batchSize of [1, 2, 100]) {
    const home = makeArchivedHome();
    const paths = ["a", "b", "c"].map((name) => home.note(`${name}.md`, name));
    const edit = (path, before, content) =>
      applyChanges(home.settings, [{ path, before: sha256(before), content }], { actor: "test" });
    await edit(paths[0], "a", "a2");
    await edit(paths[1], "b", null);
    await edit(paths[0], "a2", "a3");
    home.note("a.md", "a4");
    const { counts } = await archive(home.settings, makeRun(), batchSize);
    const versions = await versionsOf(home.settings, ["memory/a.md", "memory/b.md", "memory/c.md"]);
    states.push({
      counts,
      shas: versions.map((list) => list.map(({ sha }) => sha)),
      texts: Object.values(shelves(home.root)).sort(),
    });
    expect(await verifyArchive(home.settings)).toMatchObject({ damage: [], unlisted: [] });
  }
  expect(states[2].texts).toEqual(["a", "a2", "a3", "a4", "b", "c"]);
  expect(states).toEqual([states[2], states[2], states[2]]);
});
