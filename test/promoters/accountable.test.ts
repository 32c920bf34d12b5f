import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { moveNotes } from "../../archive/editor.js";
import { sha256 } from "../../notes/text.js";
import { listReview } from "../../promoters/promote/review.js";
import { makePipeline, undoRun } from "../support/pipeline.js";

const RULE = "Always squash commits before merging.";

describe("stillroom review", () => {
  it("lists near misses, accepts one, and remembers a rejection", async () => {
    const p = makePipeline();
    p.session(["We chose Redis.", "We chose Caddy."]);
    await p.promote();
    const id = async (word: string) =>
      (await listReview(p.indexes)).find(({ statement }) => statement.includes(word))?.id ?? "";
    expect((await p.home.cli("review")).stdout).toContain("We chose Redis.\n  score 4: a decision +4");
    expect((await p.home.cli("review", "accept", await id("Redis"))).stdout).toMatch(/^Wrote .*chose-redis/);
    const caddy = await id("Caddy");
    await p.home.cli("review", "reject", caddy);
    p.session(["We chose Caddy because it renews certificates."]);
    await p.promote();
    expect(p.statements()).toEqual(["We chose Redis."]);
    expect(await listReview(p.indexes)).toEqual([]);
    expect((await p.home.cli("review", "accept", caddy)).stderr).toContain("Nothing waits for review as");
  }, 60_000);
});

describe("stillroom why", () => {
  it("follows a page down to the transcript turn", async () => {
    const p = makePipeline();
    p.session(["Hello there", RULE]);
    await p.promote();
    await p.distil();
    const { stdout } = await p.home.cli("why", p.pages()[0].key);
    expect(stdout).toMatch(/\[distilled\].*\[working\].*a standing instruction \+6.*\[session\].*User: Always squash/s);
    expect(stdout).toContain("from turn 3 of /transcripts/s1.jsonl (no longer there)");
    expect(stdout).not.toContain("Hello");
  }, 60_000);
});

describe("undo", () => {
  it("reverses new notes, strengthening and marks, and the next run leaves them undone", async () => {
    const p = makePipeline();
    p.session([RULE]);
    await p.promote();
    p.note("old", { created: "2026-01-01" }, "The kiln deadline is May 1.");
    p.note("new", { created: "2026-01-02" }, "The kiln deadline is May 9.");
    const [notes] = p.state();
    p.session([RULE, "Never deploy on Fridays."]);
    const { id } = await p.promote();
    expect(await undoRun(p.indexes, id)).toMatchObject({
      restored: { length: 1 },
      removed: { length: 1 },
      unmarked: 1,
      kept: [],
    });
    const undone = p.state();
    expect(undone[0]).toEqual(notes);
    await undoRun(p.indexes, id);
    await p.indexes.refresh(undefined, { rebuild: true });
    await p.promote();
    expect(p.state()).toEqual(undone);
  });

  it("lets a later edit win", async () => {
    const p = makePipeline();
    p.session([RULE]);
    const { id } = await p.promote();
    const [{ path }] = p.promoted();
    appendFileSync(path, "Mine now.\n");
    expect(await p.home.cli("undo", id)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("it has changed since"),
    });
    expect(readFileSync(path, "utf8")).toContain("Mine now.");
    expect((await p.home.cli("undo")).stdout).toContain(`${id}  promote`);
  }, 60_000);

  it("brings back the page before", async () => {
    const p = makePipeline();
    p.note("a", { project: "kiln", created: "2026-01-01" }, "Celadon runs.");
    await p.distil();
    const [first] = p.pages();
    p.note("b", { project: "kiln", created: "2026-01-01" }, "Tenmoku pools.");
    await undoRun(p.indexes, (await p.distil({ days: 28 })).id);
    await p.indexes.refresh(undefined, { rebuild: true });
    await p.distil({ days: 35 });
    expect(p.pages().map(({ key }) => key)).toEqual([first.key]);
  });

  it.each([false, true])("moves a note back, unless its place is taken (%s)", async (isTaken) => {
    const { home, indexes } = makePipeline();
    const from = home.note("a.md", "old");
    const to = join(indexes.settings.paths.expired, "2026-01-01/a.md");
    await moveNotes(indexes.settings, [{ from, to, before: sha256("old") }], { actor: "expire", run: "r" });
    if (isTaken) home.note("a.md", "new");
    await undoRun(indexes, "r");
    expect([readFileSync(from, "utf8"), existsSync(to)]).toEqual(isTaken ? ["new", true] : ["old", false]);
  });

  it("names a run that it does not know", async () => {
    await expect(undoRun(makePipeline().indexes, "nope")).rejects.toMatchObject({ code: "not_found" });
  });
});
