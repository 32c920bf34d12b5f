import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { makePairs } from "../../../bench/minds/memories.js";
import { settleConflict } from "../../../memory/review/settle.js";
import { parseNote } from "../../../notes/note.js";
import { contentOf } from "../../../promoters/catalog/content.js";
import { withCatalog } from "../../../promoters/catalog/follow.js";
import { clashOf, lookupKeys } from "../../../promoters/facts/clash.js";
import { listConflicts } from "../../../promoters/facts/conflicts.js";
import { withdrawUnsureMarks } from "../../../promoters/facts/marks.js";
import { context } from "../../../recall/context.js";
import { makeRun } from "../../support/home.js";
import { found } from "../../support/indexes.js";
import { makePipeline, OWNER, undoRun } from "../../support/pipeline.js";

function relation(older: string, newer: string) {
  const [one, other] = [older, newer].map((text, place) => ({
    ...contentOf(parseNote(text, "a.md")),
    when: `2026-01-0${place + 1}`,
  }));
  const meet = lookupKeys(one).some((key) => lookupKeys(other).includes(key));
  return meet ? clashOf(other, one)?.type : undefined;
}

describe("two statements", () => {
  it.each([
    ["The staging database listens on port 5432.", "The staging database now listens on port 5433."],
    ["The staging database runs on port 5432.", "The staging database port is 5433."],
    ["Backup window: 02:30", "The backup window moved to 03:15 because of the scrub."],
    ["The launch deadline is March 5, 2026.", "We moved the launch deadline from March 5 to April 2."],
    ["My monthly budget is $400.", "My monthly budget is $550."],
    ["The API rate limit is 100 requests per minute.", "The API rate limit was raised to 250 requests per minute."],
    ["I live in Leeds.", "I now live in Porto."],
    ["The API rate limit is 100 requests.", "The API rate limit is now 250."],
    ["Ana works at Initech.", "Ana works at Globex."],
    ["The default branch is master.", "The default branch is main."],
    ["The on-call lead is Ana.", "The on-call lead is Bo."],
    ["The cache TTL is 30 seconds.", "The cache TTL is 5 minutes."],
    ["Standup is at 9:30 on Mondays.", "Standup is at 10:00 on Mondays."],
    ["Always keep lines under 100 characters.", "Always keep lines under 120 characters."],
    ["We use Jenkins for CI.", "We use Woodpecker for CI."],
    ["The project uses Node 18.", "The project uses Node 20."],
    ["The printer supports duplex.", "The printer no longer supports duplex."],
    [
      "# NAS\n\nThe backup window is 02:30.",
      "# Changes in March\n\n- The backup window is now 03:00.\n- Fans cleaned.",
    ],
  ])("%s is outdated by %s", (older, newer) => expect(relation(older, newer)).toBe("outdated"));

  it.each([
    ["Always deploy on Fridays.", "Never deploy on Fridays."],
    ["I prefer tabs over spaces.", "I prefer spaces over tabs."],
    ["Use pnpm, not npm.", "Use yarn instead of pnpm."],
    ["The printer supports duplex.", "The printer does not support duplex."],
  ])("%s is contradicted by %s", (older, newer) => expect(relation(older, newer)).toBe("contradiction"));

  it.each([
    ["The staging database listens on port 5432.", "The production database listens on port 5433."],
    ["The database listens on port 5432.", "The staging database listens on port 5433."],
    ["Server 1 has 16 GB of memory.", "Server 2 has 32 GB of memory."],
    ["Ana's birthday is May 3.", "Bo's birthday is May 4."],
    ["Ana has 2 cats.", "Ana has 3 dogs."],
    ["I live in Leeds.", "I moved to Linux."],
    ["Ana likes Python.", "Ana likes Rust."],
    ["Ana lives in Leeds.", "Ana works at Initech."],
    ["The request timeout is 30 seconds.", "The request timeout is 90 seconds for uploads."],
    ["The tax rate is 5% in 2024.", "The tax rate is 7% in 2025."],
    ["The build took 4 minutes.", "The build took 6 minutes."],
    ["The standup is at 3 PM.", "The standup is at 15:00."],
    ["The limit is 1,000 rows.", "The limit is 1000 rows."],
    ["Ana: Hello Bo!", "Ana: Thanks Bo!"],
    ["- The fee is $5.\n- The fee is $6.", "The fee is $7."],
    ["Always use tabs.", "Never use tabs in YAML."],
    ["Always include dates when I ask about 2 things.", "Always include costs when I ask about 3 things."],
    ["Never deploy on Fridays.", "Never deploy on Sundays."],
    [
      "# Billing service\n\nThe request timeout is 30 seconds.",
      "# Search service\n\nThe request timeout is 60 seconds.",
    ],
    ["# Attic NAS\n\nPort: 80", "# Router\n\nPort: 8080"],
  ])("%s stands beside %s", (older, newer) => expect(relation(older, newer)).toBeUndefined());
});

it("among 520 short memories, sees each change and takes no look-alike for one", () => {
  const misjudged = makePairs().filter(
    ({ older, newer, isChange }) => relation(older, newer) !== (isChange ? "outdated" : undefined),
  );
  expect([...new Set(misjudged.map(({ kind }) => kind))]).toEqual([]);
});

describe("facts that change", () => {
  const port = (number: number) => `The staging database listens on port ${number}.`;

  it("marks the older note without touching it, and lifts the mark when the newer goes", async () => {
    const p = makePipeline();
    const newer = p.note("a", { created: "2026-02-01" }, port(5433));
    p.note("b", { created: "2026-01-01" }, port(5432));
    const [notes] = p.state();
    expect((await p.promote()).counts.outdated).toBe(1);
    expect(p.indexes.metadata.standing("memory/b.md").outdatedBy).toBe("memory/a.md");
    expect(p.state()[0]).toEqual(notes);
    rmSync(newer);
    await p.promote();
    expect(p.indexes.metadata.standing("memory/b.md").outdatedBy).toBeUndefined();
  });

  it("ranks the newer of two on one subject first, unmarked, unless the query asks for the older", async () => {
    const p = makePipeline();
    p.note("old", { created: "2026-01-01" }, "Ana works on Billing.");
    p.note("new", { created: "2026-01-02" }, "Ana works on the Search rewrite with Bo.");
    expect((await p.promote()).counts.outdated).toBe(0);
    expect(await found(p.indexes, "what does Ana work on")).toEqual(["new.md", "old.md"]);
    expect(await found(p.indexes, "Ana billing")).toEqual(["old.md", "new.md"]);
  });

  it("withdraws the marks that are not sure, in a run that can be undone for good", async () => {
    const p = makePipeline();
    const texts = { a: "Ana lives in Leeds.", b: "Ana was moved to the quality board.", c: port(1), d: port(2) };
    for (const [n, [name, text]] of Object.entries(texts).entries())
      p.note(name, { id: name, created: `2026-01-0${n + 1}` }, text);
    await p.journal("outdate", "a", { by: "b", conflict: "c-1" });
    await p.journal("outdate", "c", { by: "d", conflict: "c-2" });
    await p.indexes.refresh();
    const marks = () => ["a", "c"].map((key) => p.indexes.metadata.standing(key).outdatedBy);
    const withdraw = (options) => withCatalog(p.indexes, (catalog) => withdrawUnsureMarks(catalog, makeRun(options)));
    expect([await withdraw({ dryRun: true }), marks()]).toEqual([1, ["b", "d"]]);
    expect([await withdraw({ id: "upgrade" }), marks()]).toEqual([1, [undefined, "d"]]);
    await undoRun(p.indexes, "upgrade");
    await p.promote();
    expect([await withdraw({ id: "again" }), marks()]).toEqual([0, ["b", "d"]]);
  });

  it("compares nothing across owners or projects", async () => {
    const p = makePipeline();
    const scopes = [{}, { scope: { user: "ana" } }, { scope: { user: "bo" } }, { project: "kiln" }];
    for (const [place, scope] of scopes.entries())
      p.note(`n${place}`, { created: `2026-01-0${place + 1}`, ...scope }, port(place + 1));
    await p.promote();
    expect(await listConflicts(p.indexes)).toEqual([]);
  });

  it("sends two values of one day to review, and marks neither", async () => {
    const p = makePipeline();
    for (const number of [1, 2]) p.note(`n${number}`, { created: "2026-01-01" }, port(number));
    expect((await p.promote()).counts).toMatchObject({ outdated: 0, contradictions: 1 });
  });

  it.each([
    ["newer", ["memory/new.md"]],
    ["older", ["memory/old.md"]],
    ["both", ["memory/new.md", "memory/old.md"]],
  ] as const)("settles a contradiction by keeping %s, for good", async (keep, current) => {
    const p = makePipeline();
    p.note("old", { created: "2026-01-01" }, "Always deploy on Fridays.");
    p.note("new", { created: "2026-02-01" }, "Never deploy on Fridays.");
    await p.promote();
    const [conflict] = await listConflicts(p.indexes);
    expect(conflict).toMatchObject({
      older: { text: "Always deploy on Fridays." },
      newer: { text: "Never deploy on Fridays." },
    });
    await expect(settleConflict(p.indexes, conflict.id, keep, OWNER, () => false)).rejects.toMatchObject({
      code: "not_found",
    });
    await settleConflict(p.indexes, conflict.id, keep, OWNER);
    await p.indexes.refresh(undefined, { rebuild: true });
    await p.promote();
    expect(await listConflicts(p.indexes)).toEqual([]);
    expect(p.indexes.metadata.list().map(({ key, standing }) => standing.outdatedBy ?? key)).toEqual(current);
  });

  it("takes only the losing line out of a note that says other things too", async () => {
    const p = makePipeline();
    const path = p.note("old", { created: "2026-01-01" }, `- ${port(1)}\n- Vacuum runs weekly.`);
    p.note("new", { created: "2026-02-01" }, port(2));
    await p.promote();
    await settleConflict(p.indexes, (await listConflicts(p.indexes))[0].id, "newer", OWNER);
    const { row, supersededBy } = p.indexes.metadata.byPath(path) ?? expect.unreachable();
    expect(supersededBy).toBeUndefined();
    expect(p.indexes.metadata.sections(row)[0].passages.map(({ text }) => text)).toEqual(["- Vacuum runs weekly."]);
  });

  it("makes no note of a passing remark that overturns one, and serves the note with it", async () => {
    const p = makePipeline();
    p.session(["Remember that the staging database listens on port 5432."]);
    p.session([port(5433), "The test database listens on port 6000."]);
    await p.promote();
    expect(p.statements()).toEqual([port(5432)]);
    const { text } = await context(p.indexes, "staging port", {
      mode: "keyword",
      filter: { tiers: ["working", "session"] },
    });
    expect(text).toMatch(/5432[\s\S]*5433|5433[\s\S]*5432/);
  });

  it("follows a person who changes their mind and changes it back", async () => {
    const p = makePipeline();
    const current = () =>
      p
        .promoted()
        .filter(({ standing }) => !standing.outdatedBy)
        .map(({ title }) => title);
    for (const [one, other] of [
      ["tabs", "spaces"],
      ["spaces", "tabs"],
      ["tabs", "spaces"],
    ]) {
      p.session([`I prefer ${one} over ${other}.`]);
      await p.promote();
      expect(current()).toEqual([`Prefers ${one} over ${other}`]);
    }
  });
});
