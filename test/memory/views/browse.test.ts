import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { OWNER } from "../../../access/caller.js";
import { recordGap } from "../../../memory/health/gaps.js";
import { recordServing } from "../../../memory/moments/served.js";
import { dayOf } from "../../../notes/dates.js";
import { makeMemory, pluck, token } from "./support.js";

describe("browsing", () => {
  it("pages through a timeline between days or instants", async () => {
    const m = makeMemory();
    for (const day of [1, 2, 3, 4])
      m.note(`n${day}`, { id: `n${day}`, created: `2026-01-0${day}T12:00:00Z` }, `Day ${day}.`);
    const range = { from: "2026-01-01T13:00:00Z", to: "Jan 31, 2026", order: "oldest", limit: 2 };
    const first = await m.ask("timeline", range);
    expect(pluck(first.memories, "text")).toEqual(["Day 2.", "Day 3."]);
    expect(await m.ask("timeline", { ...range, offset: first.nextOffset })).toEqual({
      memories: [expect.objectContaining({ id: "n4" })],
    });
  });

  it("profiles one user by kind", async () => {
    const m = makeMemory();
    const scope = { user: "ana" };
    m.note("a", { kind: "fact", scope, id: "old" }, "Ana lives in Leeds.");
    m.note("b", { kind: "fact", scope, supersedes: "old" }, "Ana lives in Porto.");
    m.note("c", { kind: "preference", scope }, "# Tea\n\nAna likes tea.\n\nShe said so twice.");
    m.note("d", { kind: "fact" }, "The owner has a cat.");
    expect(await m.ask("profile", scope)).toMatchObject({
      count: 2,
      summary: "- preference: Ana likes tea.\n- fact: Ana lives in Porto.",
    });
    expect((await m.ask("profile")).summary).toBe("- fact: The owner has a cat.");
  });

  it("lists procedures, insights and the reflection that made them", async () => {
    const m = makeMemory();
    m.note("p", { kind: "procedure" }, "When the disk is full: prune the images.");
    m.note("q", { kind: "procedure", condition: "a build hangs", action: "clear the cache" }, "Clear the cache.");
    m.note("i", { id: "i", kind: "insight", promoted_from: ["memory/p.md"] }, "Disks fill up on Fridays.");
    await m.journal("write", "i", { run: "r" });
    await m.journal("reflect", "r-1", { run: "r", scope: {} });
    expect((await m.ask("procedures", { query: "DISK" })).procedures).toMatchObject([
      { condition: "the disk is full", action: "prune the images." },
    ]);
    expect(pluck((await m.ask("procedures")).procedures, "condition")).toContain("a build hangs");
    expect((await m.ask("insights")).insights).toMatchObject([{ id: "i", sources: ["memory/p.md"] }]);
    expect((await m.ask("reflections")).reflections).toMatchObject([{ run: "r", lessons: [{ id: "i" }] }]);
  });

  it("counts tiers and days", async () => {
    const m = makeMemory();
    m.session(["Hello"]);
    m.note("a", { id: "a" }, "One.");
    m.note("b", { supersedes: "a" }, "Two.");
    m.note("c", { id: "c" }, "Three.");
    await m.journal("forget", "c");
    const { activity, ...counts } = await m.ask("overview", { days: 2 });
    expect(counts).toMatchObject({
      notes: 2,
      tiers: { session: 1, working: 1, distilled: 0, other: 0 },
      projects: ["kiln"],
      collections: ["memory", "session-digests"],
      superseded: 1,
      forgotten: 1,
    });
    expect(activity).toMatchObject([{ working: 0 }, { day: dayOf(new Date()), working: 1 }]);
  });
});

describe("health", () => {
  it("names stale and disliked notes, but no rule and nothing in use", async () => {
    const m = makeMemory();
    for (const id of ["stale", "used", "promoted", "served"])
      m.note(id, { id, created: "2020-01-01", importance: 0.4 }, "Old.");
    m.note("rule", { kind: "instruction", created: "2020-01-01" }, "Always test.");
    m.note("new", { id: "new", importance: 1 }, "New.");
    await m.journal("use", "used");
    await m.journal("promote", "promoted");
    const items = [{ note: "served", why: "names the command" }];
    const time = new Date().toISOString();
    recordServing(m.home.settings.paths, { time, sessionId: "one", scope: {}, event: "prompt", chars: 4, items });
    await m.journal("feedback", "new", { value: "down" });
    const health = await m.ask("health");
    expect(health).toMatchObject({
      notes: 6,
      usedToday: 1,
      stale: { notes: [{ id: "stale" }] },
      disliked: { notes: [{ id: "new" }] },
    });
    expect(health.averageImportance).toBeCloseTo(0.52);
  });

  it("keeps unanswered questions redacted, bounded and to their scope", async () => {
    const m = makeMemory();
    const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    const ana = token({ user: "ana" }, { seesUnscoped: true });
    for (const query of ["whe", "where is", "where is the key", "Where is the key", `whose is ${secret}`])
      await recordGap({ indexes: m.indexes, caller: OWNER }, query);
    await recordGap({ indexes: m.indexes, caller: ana }, "my flight");
    const file = join(m.indexes.settings.paths.state, "unanswered.jsonl");
    expect(readFileSync(file, "utf8")).not.toContain(secret);
    expect((await m.ask("health")).gaps).toMatchObject({ count: 3, questions: [{ times: 2 }, {}, {}] });
    expect(pluck((await m.as(ana)("health")).gaps.questions, "query")).toEqual(["my flight"]);
    appendFileSync(file, "torn\n".repeat(60_000));
    for (let count = 0; count < 3; count++)
      await recordGap({ indexes: m.indexes, caller: OWNER }, `${count} ${"why ".repeat(90)}`);
    expect(statSync(file).size).toBeLessThan(257 * 1024);
  });
});

describe("review", () => {
  it("accepts and rejects candidates", async () => {
    const m = makeMemory();
    m.session(["We chose Redis.", "We chose Caddy."]);
    const { candidates } = await m.ask("review");
    const id = (word: string) => candidates.find(({ statement }: any) => statement.includes(word)).id;
    await expect(m.as(token({ project: "shop" }))("accept", { id: id("Redis") })).rejects.toMatchObject({
      code: "not_found",
    });
    await m.ask("accept", { id: id("Redis") });
    await m.ask("reject", { id: id("Caddy") });
    expect([m.statements(), (await m.ask("review")).total]).toEqual([["We chose Redis."], 0]);
    const { provenance } = await m.ask("note", { id: id("Redis") });
    expect(provenance).toMatchObject([
      { depth: 0 },
      { depth: 1, citations: [{ text: "User: We chose Redis.", turn: 1 }] },
    ]);
  });

  it("settles a conflict, unless the notes are only shared with the token", async () => {
    const m = makeMemory();
    m.note("a", { id: "a", created: "2026-01-01" }, "Always deploy on Fridays.");
    m.note("b", { id: "b", created: "2026-02-01" }, "Never deploy on Fridays.");
    const guest = m.as(token({ user: "ana" }, { seesUnscoped: true }));
    const [{ id }] = (await guest("conflicts")).conflicts;
    await expect(guest("settle", { id, keep: "older" })).rejects.toMatchObject({ code: "not_found" });
    await m.ask("settle", { id, keep: "newer" });
    expect((await m.ask("conflicts")).total).toBe(0);
    expect(await m.ask("note", { id: "a" })).toMatchObject({ status: "superseded", successor: { id: "b" } });
  });
});
