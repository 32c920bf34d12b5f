import { describe, expect, it } from "vitest";
import { snapshot } from "../../support/home.js";
import { makeMemory, pluck, token } from "./support.js";

const line = (path: string, text: string) => JSON.stringify({ type: "note", folder: "working", path, text });

async function filled() {
  const m = makeMemory();
  m.session(["Always squash commits before merging."]);
  await m.promote();
  await m.distil();
  m.home.note("by hand/Café.md", "\uFEFF# Café\r\n\r\nNo frontmatter.\r\n");
  m.note("a", { id: "a", scope: { user: "ana" } }, "Ana lives in Leeds.");
  m.note("b", { id: "b", scope: { user: "ana" }, supersedes: "a" }, "Ana lives in Porto.");
  await m.journal("feedback", "b", { value: "up", scope: { user: "ana" } });
  await m.journal("use", "b", { scope: { user: "ana" } });
  return m;
}

describe("export and import", () => {
  it("round-trip every byte, date and count, a page at a time", async () => {
    const [from, to] = [await filled(), makeMemory()];
    for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
      const { lines, next } = await from.ask("export", { cursor, limit: 2 });
      expect(await to.ask("import", { lines })).toMatchObject({ imported: lines.length, errors: [] });
      cursor = next;
    }
    for (const folder of ["notes", "digests"] as const)
      expect(snapshot(to.indexes.settings.paths[folder])).toEqual(snapshot(from.indexes.settings.paths[folder]));
    const { lines } = await from.ask("export");
    expect((await to.ask("export")).lines).toEqual(lines);
    const state = to.state();
    expect(await to.ask("import", { lines })).toMatchObject({ imported: 0, unchanged: 6 });
    expect(to.state()).toEqual(state);
  });

  it("load memory lines once, and keep a memory's external id working", async () => {
    const [m, other] = [makeMemory(), makeMemory()];
    const memory = (more: object) => JSON.stringify({ type: "memory", text: "Tea at four.", user: "ana", ...more });
    const lines = [memory({}), memory({ externalId: "tea", metadata: { n: 1 } }), memory({ importance: 7 })];
    expect(await m.ask("import", { lines })).toMatchObject({ imported: 2, errors: [{ line: 3 }] });
    expect(await m.ask("import", { lines })).toMatchObject({ imported: 0, unchanged: 2 });
    await other.ask("import", await m.ask("export"));
    const { id } = await m.ask("note", { externalId: "tea", user: "ana" });
    expect(await other.ask("remember", { text: "Tea at five.", externalId: "tea", user: "ana" })).toMatchObject({
      id,
      outcome: "updated",
    });
  });

  it("leave out what was forgotten, and do not bring it back", async () => {
    const m = await filled();
    const { lines } = await m.ask("export", { user: "ana" });
    await m.journal("forget", "b");
    expect((await m.ask("export")).lines.join()).not.toContain("Porto");
    await m.ask("import", { lines, overwrite: true });
    expect(m.indexes.metadata.standing("b").forgotten).toBe(true);
  });

  it("put a token's notes in its own scope, and touch nobody else's", async () => {
    const m = await filled();
    const { lines } = await m.as(token({ user: "ana" }))("export");
    const bob = m.as(token({ user: "bob" }));
    expect(await bob("import", { lines, overwrite: true })).toMatchObject({ imported: 2 });
    expect(await bob("import", { lines })).toMatchObject({ unchanged: 2 });
    expect(pluck((await bob("timeline", { includeSuperseded: false })).memories, "text")).toEqual([
      "Ana lives in Porto.",
    ]);
    expect((await m.as(token({ user: "ana" }))("export")).lines).toEqual(lines);
  });

  it("let a project's token supersede its own notes, and no other project's", async () => {
    const m = makeMemory();
    m.note("blog", { id: "b", project: "blog" }, "Post on Mondays.");
    m.note("shop", { id: "s", project: "shop" }, "Ship on Mondays.");
    m.note("sale", { id: "sale", project: "shop" }, "The sale is on.");
    const shop = m.as(token({ project: "shop" }));
    const lines = [
      line("old.md", "Pack in paper."),
      line("new.md", '---\nsupersedes: [old.md, memory/blog.md, "[[blog]]", b]\n---\nPack in cloth.'),
      line("shop.md", "---\nid: s\nproject: shop\nsupersedes: [b, blog.md, sale]\n---\nShip on Fridays."),
      line("twice.md", "---\nsupersedes: old.md\nSupersedes: blog.md\n---\nPack in straw."),
    ];
    expect(await shop("import", { lines, overwrite: true })).toMatchObject({ imported: 3, errors: [{ line: 4 }] });
    const current = pluck((await m.ask("listMemories")).memories, "text");
    expect(current.sort()).toEqual(["Pack in cloth.", "Post on Mondays.", "Ship on Fridays."]);
  });

  it("report each bad line, keep a note that differs, and mask secrets", async () => {
    const m = makeMemory();
    m.note("mine", {}, "Mine.");
    const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    const paths = ["../out.md", "/abs.md", ".hidden/a.md", "a.txt", "mine.md/a.md"];
    const edge = JSON.stringify({ type: "edge", from: "Shop", to: "Redis" });
    const lines = [
      "{",
      "",
      "[]",
      ...paths.map((path) => line(path, "x")),
      line("mine.md", "Theirs."),
      line("ok.md", secret),
      edge,
    ];
    const result = await m.ask("import", { lines });
    expect([result.imported, result.kept, pluck(result.errors, "line")]).toEqual([2, 1, [1, 3, 4, 5, 6, 7, 8]]);
    expect((await m.ask("note", { id: "ok" })).text).not.toContain(secret);
    expect((await m.ask("import", { lines: [line("mine.md", "Theirs.")], overwrite: true })).imported).toBe(1);
  });
});
