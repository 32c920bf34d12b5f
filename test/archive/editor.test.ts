import { chmodSync, existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitOver } from "../../archive/commit.js";
import { applyChanges, moveNotes } from "../../archive/editor.js";
import { readVersion } from "../../archive/versions.js";
import { readJournal } from "../../notes/journal.js";
import { sha256 } from "../../notes/text.js";
import { withRefusal } from "../crashes/faults.js";
import { makeHome, snapshot } from "../support/home.js";

const cause = { actor: "test", run: "r1" };
const journal = (settings) => [...readJournal(settings.paths)].flatMap(({ entries }) => entries);

test("every version that is written or replaced can be read back, and each change is journalled", async () => {
  const home = makeHome();
  const { settings } = home;
  const path = home.note("a.md", "one");
  chmodSync(path, 0o664);
  await applyChanges(settings, [{ path, before: sha256("one"), content: "two" }], cause);
  expect(statSync(path).mode & 0o777).toBe(0o664);
  writeFileSync(path, "three");
  await applyChanges(settings, [{ path, before: sha256("three"), content: null }], cause);

  expect(existsSync(path)).toBe(false);
  for (const text of ["one", "two", "three"]) expect(String(await readVersion(settings, sha256(text)))).toBe(text);
  expect(journal(settings)).toMatchObject([
    { event: "write", run: "r1", file: "memory/a.md", before: sha256("one"), after: sha256("two") },
    { event: "write", note: "memory/a.md", before: sha256("three"), after: null },
  ]);
});

test("a note that changed since the plan is left alone", async () => {
  const home = makeHome();
  const path = home.note("a.md", "edited");
  const changes = [
    { path, before: sha256("planned"), content: "job" },
    { path, before: null, content: "job" },
    { path, before: sha256("planned"), content: null },
  ];
  expect(new Set(await applyChanges(home.settings, changes, cause))).toEqual(new Set(["changed-meanwhile"]));
  expect(snapshot(home.settings.paths.notes)).toEqual({ "a.md": "edited" });
  expect(journal(home.settings)).toEqual([]);
});

test("an edit that lands between the check and the rename still wins", () => {
  const home = makeHome();
  const path = home.note("a.md", "old");
  const won = commitOver(path, Buffer.from("old"), () => writeFileSync(path, "edited"));
  expect([won, readFileSync(path, "utf8")]).toEqual([false, "edited"]);
});

test("of many writers that create one note, exactly one does", async () => {
  const { settings } = makeHome();
  const create = (content) => ({ path: join(settings.paths.notes, "new/a.md"), before: null, content });
  const calls = ["a", "b", "c"].map((text) => applyChanges(settings, [create(text), create(`${text}2`)], cause));
  expect((await Promise.all(calls)).flat().filter((outcome) => outcome === "done")).toHaveLength(1);
  expect(snapshot(settings.paths.notes)).toEqual({ "new/a.md": "a" });
  expect(journal(settings)).toHaveLength(1);
});

test("a move never replaces a file", async () => {
  const home = makeHome();
  const { settings } = home;
  const move = { from: home.note("a.md", "one"), before: sha256("one") };
  expect(await moveNotes(settings, [{ ...move, to: home.note("b.md", "other") }], cause)).toEqual([
    "changed-meanwhile",
  ]);
  expect(await moveNotes(settings, [{ ...move, to: join(settings.paths.notes, "x/a.md") }], cause)).toEqual(["done"]);
  expect(snapshot(settings.paths.notes)).toEqual({ "b.md": "other", "x/a.md": "one" });
  expect(journal(settings).map(({ file }) => file)).toEqual(["memory/x/a.md", "memory/a.md"]);
});

test("a note moves between file systems with its time, also after a kill that left it in both", async () => {
  const home = makeHome();
  const [one, two] = ["one", "two"].map((name) => ({
    from: home.note(`${name}.md`, name),
    to: join(home.settings.paths.digests, `${name}.md`),
    before: sha256(name),
  }));
  const saved = new Date("2021-05-06");
  utimesSync(one.from, saved, saved);
  home.write(two.to, "two");
  expect(await withRefusal("EXDEV", /\.md$/, () => moveNotes(home.settings, [one, two], cause))).toEqual([
    "done",
    "done",
  ]);
  expect([snapshot(home.settings.paths.notes), snapshot(home.settings.paths.digests), statSync(one.to).mtime]).toEqual([
    {},
    { "one.md": "one", "two.md": "two" },
    saved,
  ]);
});
