import { linkSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { OWNER } from "../../access/caller.js";
import type { Indexes } from "../../indexers/indexes.js";
import { getNotes } from "../../mcp/qmd/multi-get.js";
import { perform } from "../../memory/operation.js";
import { getNote } from "../../memory/reading.js";
import { appendJournal } from "../../notes/journal.js";
import { LIMITS } from "../../notes/limits.js";
import { search } from "../../recall/search.js";
import { makeHome, snapshot } from "../support/home.js";
import { found, indexed, indexesOf } from "../support/indexes.js";

const get = (indexes: Indexes, file: string) =>
  perform(getNote, { indexes, caller: OWNER }, { file, lineNumbers: false });

test("indexing changes no note, and a bad one costs the others nothing", async () => {
  const home = makeHome();
  home.note("stray.md", Buffer.concat([Buffer.from("lantern"), Buffer.from([0xff]), Buffer.from("wick")]));
  home.note("wide.md", Buffer.from("\uFEFFmarmalade", "utf16le"));
  home.note("broken.md", "---\ndescription: Rule: drain first\n---\nsluice");
  const before = snapshot(home.settings.paths.notes);
  const indexes = await indexesOf(home);
  expect(snapshot(home.settings.paths.notes)).toEqual(before);
  truncateSync(home.note("huge.md", ""), LIMITS.noteBytes * 10);
  await indexes.refresh();

  expect(await found(indexes, "wick marmalade drain")).toHaveLength(3);
  expect(indexes.metadata.problems().map(({ path, message }) => [basename(path), message])).toEqual([
    ["broken.md", expect.stringContaining("not valid YAML")],
    ["huge.md", expect.stringContaining("larger than the limit")],
    ["stray.md", expect.stringContaining("not UTF-8")],
  ]);
});

test("a description is searched, and the name of its key is not", async () => {
  const { indexes } = await indexed({
    "boiler.md": "---\ntitle: Boiler reset\ndescription: pilot light steps\n---\nHold it.",
  });
  expect(await found(indexes, "pilot light")).toEqual(["boiler.md"]);
  expect(await found(indexes, "description")).toEqual([]);
});

test("image data is neither indexed nor shown, and the text after it is", async () => {
  const { indexes } = await indexed({
    "photo.md": `![](data:image/png;base64,${"QUJD".repeat(5_000_000)})\n\nquince harvest`,
  });
  const [hit] = (await search(indexes, "quince", { mode: "keyword" })).hits;
  expect(hit?.text).toContain("quince harvest");
  expect((await get(indexes, "photo.md")).text.length).toBeLessThan(100);
});

test("names that differ by case, spaces or symbols are notes of their own", async () => {
  const names = [
    "Plan.md",
    "plan.md",
    "q3 plan.md",
    "q3-plan.md",
    "#4 R&D [50%].md",
    "🦉.md",
    "a:12.md",
    "x, y.md",
    "UPPER.MD",
  ];
  const { home, indexes } = await indexed(Object.fromEntries(names.map((name) => [name, `I am ${name}`])));
  for (const name of names) {
    const path = join(home.settings.paths.notes, name);
    for (const file of [name, `memory/${name}`, path, `${path}:1:1`])
      expect(await get(indexes, file)).toMatchObject({ path, text: `I am ${name}` });
    expect((await perform(getNotes, { indexes, caller: OWNER }, { pattern: name })).notes).toMatchObject([{ path }]);
  }
});

test("either Unicode spelling of a name reaches the one note", async () => {
  const { home, indexes } = await indexed({ "cre\u0300me.md": "first" });
  const path = home.note("cre\u0300me.md", "second");
  await indexes.refresh();
  expect(await get(indexes, "cr\u00E8me.md")).toMatchObject({ path, text: "second" });
  expect(readFileSync(indexes.metadata.byPath(path.normalize("NFC"))?.path ?? "", "utf8")).toBe("second");
});

test("a linked root is indexed, and links that loop, dangle or lead outside are named and skipped", async () => {
  const home = makeHome({ collections: { vault: { path: "~/link" } } });
  home.write("real/inside.md", "inside");
  const secret = home.write("outside/secret.md", "secret");
  const link = (target: string, name: string) => symlinkSync(target, join(home.path, name));
  link("real", "link");
  link(".", "real/loop");
  link("nowhere", "real/dead.md");
  link(secret, "real/out.md");
  link("../outside", "real/outdir");
  const indexes = await indexesOf(home);
  await indexes.refresh([join(home.path, "link/outdir/secret.md")]);

  expect(await found(indexes, "inside secret")).toEqual(["inside.md"]);
  expect(indexes.metadata.problems().map(({ path }) => basename(path))).toEqual(
    expect.arrayContaining(["dead.md", "loop", "out.md", "outdir"]),
  );
  for (const file of [secret, "vault/out.md", "vault/../outside/secret.md"])
    await expect(get(indexes, file)).rejects.toThrow(/not found/);

  rmSync(join(home.path, "real/inside.md"));
  link(secret, "real/inside.md");
  await expect(get(indexes, "vault/inside.md")).rejects.toThrow(/no longer there/);
});

test("one file is one hit, however many collections and hard links hold it", async () => {
  const home = makeHome({ collections: { all: { path: "~/notes" }, ops: { path: "~/notes/ops" } } });
  home.write("notes/ops/dns.md", "resolver");
  linkSync(
    home.write(".claude/skills/lookup/SKILL.md", "---\nname: lookup\n---\ndigging"),
    join(home.path, "notes/SKILL.md"),
  );
  const indexes = await indexesOf(home);
  expect(await found(indexes, "resolver digging")).toHaveLength(2);
  for (const [collection, query] of [
    ["all", "resolver"],
    ["ops", "resolver"],
    ["all", "digging"],
    ["skills", "digging"],
  ] as const) {
    expect(
      (await search(indexes, query, { mode: "keyword", filter: { collections: [collection] } })).hits,
    ).toMatchObject([{ collection }]);
  }
});

test("hidden folders and transcripts are not notes, and Claude Code's own memory is", async () => {
  const home = makeHome();
  for (const folder of [".obsidian", ".trash", ".expired/2026-01-01"]) home.note(`${folder}/a.md`, "otter");
  home.write(".claude/projects/-shop/notes.md", "otter");
  home.write(".claude/projects/-shop/memory/MEMORY.md", "otter");
  expect(await found(await indexesOf(home), "otter")).toEqual(["MEMORY.md"]);
});

test("a folder that is gone or unmounted keeps its notes, and one that was emptied does not", async () => {
  const { home, indexes } = await indexed({ "a.md": "walrus", "b.md": "walrus" });
  const { notes } = home.settings.paths;
  await indexes.refresh([join(notes, "a.md")]);
  renameSync(notes, `${notes}-away`);
  await indexes.refresh([join(notes, "a.md")]);
  mkdirSync(notes);
  await indexes.refresh();
  expect(await search(indexes, "walrus", { mode: "keyword" })).toMatchObject({
    hits: { length: 2 },
    degraded: [expect.stringContaining("could not be read")],
  });

  rmSync(notes, { recursive: true });
  renameSync(`${notes}-away`, notes);
  for (const name of ["a.md", "b.md"]) rmSync(join(notes, name));
  await indexes.refresh();
  expect(await search(indexes, "walrus", { mode: "keyword" })).toMatchObject({ hits: [], degraded: [] });
});

test("what the journal says of a note follows it through a rename and a rebuild", async () => {
  const { home, indexes } = await indexed({ "old.md": "walrus" });
  const { paths } = home.settings;
  await appendJournal(paths, [{ event: "forget", actor: "owner", note: "memory/old.md" }]);
  await indexes.refresh([]);
  expect(await found(indexes, "walrus")).toEqual([]);
  renameSync(join(paths.notes, "old.md"), join(paths.notes, "new.md"));
  for (const rebuild of [false, true]) {
    await indexes.refresh(undefined, { rebuild });
    expect(await found(indexes, "walrus")).toEqual([]);
  }
});
