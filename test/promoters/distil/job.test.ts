import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { moveNotes } from "../../../archive/editor.js";
import { makePipeline } from "../../support/pipeline.js";

const dated = (day: number, more = {}) => ({ project: "kiln", created: `2026-01-0${day}`, ...more });
const outline = ({ text }: { text: string }) =>
  text
    .split("\n")
    .filter((line) => /^(?:#|- )/.test(line))
    .map((line) => line.replace(/\[[\d-]+\]\(.*?\)/g, "↗"));

describe("distil", () => {
  it("merges duplicates, puts the current value first, and links every line", async () => {
    const p = makePipeline();
    p.note("a (old) #1", dated(1), "The kiln peaks at 1220 degrees.");
    p.note("b", dated(2), "The kiln peaks at 1220 degrees.");
    p.note("c", dated(3), "The firing deadline is March 5.");
    p.note("d", dated(4), "The firing deadline is March 9.");
    p.note("e", dated(5, { kind: "instruction" }), "Never open the lid early. See [[lids|the lid note]].");
    await p.distil();
    const [page] = p.pages();
    expect(outline(page)).toEqual([
      "# kiln: what to remember",
      "## Rules",
      "- Never open the lid early. See the lid note. ↗",
      "## Facts",
      "- The kiln peaks at 1220 degrees. ↗ ↗",
      "- The firing deadline is March 9. ↗",
      "## Possibly outdated",
      "- The firing deadline is March 5. ↗",
    ]);
    expect(page.links.filter((link) => existsSync(resolve(dirname(page.path), link)))).toHaveLength(5);
  });

  it("gives a document one line: its title and what it comes to", async () => {
    const p = makePipeline();
    p.note(
      "a",
      dated(1),
      "# Wiki\n\n## Context\n\nIt locked up.\n\n## Decision\n\nEach night,\nrun:\n\n```sh\npg_dump wiki\n```",
    );
    await p.distil();
    expect(outline(p.pages()[0]).at(-1)).toBe("- Wiki: Each night, run: `pg_dump wiki` ↗");
  });

  it("waits 14 days from a note's promotion, however old its session", async () => {
    const p = makePipeline();
    p.session(["Never deploy on Fridays."]);
    await p.promote();
    expect((await p.distil({ days: 13 })).counts.written).toBe(0);
    expect((await p.distil({ days: 14, dryRun: true })).counts.written).toBe(1);
    expect(p.pages()).toEqual([]);
    expect((await p.distil({ days: 14 })).counts.written).toBe(1);
  });

  it("supersedes the last page, never edits it, and carries on what a person added", async () => {
    const p = makePipeline();
    p.note("a", dated(1), "Glaze needs a day to dry.");
    await p.distil();
    const [first] = p.pages();
    appendFileSync(first.path, "- Ask before buying clay.\n");
    const before = p.state();
    await p.indexes.refresh(undefined, { rebuild: true });
    await p.distil();
    expect(p.state()).toEqual(before);
    p.note("b", dated(2), "Shelves crack when wet.");
    await p.distil({ days: 28 });
    expect(p.pages()).toMatchObject([{ supersedes: [first.key] }]);
    expect(outline(p.pages()[0]).slice(-2)).toEqual(["## Added by hand", "- Ask before buying clay."]);
    expect(readFileSync(first.path, "utf8")).toBe(`${first.text}- Ask before buying clay.\n`);
  });

  it("makes a page for each owner, project and shared tag", async () => {
    const p = makePipeline();
    p.note("a", dated(1, { tags: ["glaze"] }), "Celadon runs.");
    await p.distil();
    p.note("b", dated(2, { tags: ["glaze", "green"] }), "Tenmoku pools.");
    p.note("c", dated(3, { tags: ["wheel"] }), "The belt slips.");
    p.note("d", dated(4, { scope: { user: "ana" } }), "Ana throws left-handed.");
    p.note("e", dated(5, { scope: { session: "s" } }), "A scratch line.");
    p.note("f", dated(6, { expires: "2027-01-01" }), "The gate code works this year.");
    await p.distil({ days: 22 });
    expect(
      p
        .pages()
        .map(({ title, promotedFrom }) => `${title} ${promotedFrom}`)
        .sort(),
    ).toEqual([
      "kiln: glaze memory/b.md,memory/a.md",
      "kiln: what to remember memory/c.md",
      "kiln: what to remember memory/d.md",
    ]);
  });

  it("makes nothing of undated reference notes or the core context", async () => {
    const p = makePipeline();
    for (const name of ["a", "b", "c"]) p.home.note(`how-to/${name}.md`, `The ${name} flag is 5.\n`);
    p.note("core-context", dated(1), "Owner: a potter.");
    await p.distil({ days: 4000 });
    expect(p.pages()).toEqual([]);
  });

  it("drops what was forgotten, and keeps what only expired", async () => {
    const p = makePipeline();
    const path = p.note("a", dated(1, { category: "transient-finding" }), "Glaze needs a day to dry.");
    p.note("b", dated(2), "Shelves crack when wet.");
    await p.distil();
    const { key, sha } = p.indexes.metadata.byPath(path) ?? expect.unreachable();
    const to = join(p.indexes.settings.paths.expired, "2026-04-02/a.md");
    await moveNotes(p.indexes.settings, [{ from: path, to, before: sha, note: key }], { actor: "expire" });
    await p.journal("forget", "memory/b.md");
    await p.distil({ days: 28 });
    expect(outline(p.pages()[0]).slice(2)).toEqual(["- Glaze needs a day to dry. ↗"]);
    expect(p.pages()[0].text).toContain(".expired/2026-04-02/a.md");
  });

  it("does not write a deleted page again, and mutes a page whose notes were deleted", async () => {
    const p = makePipeline();
    p.note("a", dated(1), "Glaze needs a day to dry.");
    const other = p.note("b", dated(1, { project: "loom" }), "Warp first.");
    await p.distil();
    rmSync(p.pages().find(({ scope }) => scope.project === "kiln")?.path ?? "");
    rmSync(other);
    await p.indexes.refresh();
    p.note("a", dated(1), "Glaze needs a day to dry.\n\n<!-- touched -->");
    await p.distil();
    expect(p.pages().map(({ scope, standing }) => [scope.project, standing.muted.length])).toEqual([["loom", 1]]);
  });
});
