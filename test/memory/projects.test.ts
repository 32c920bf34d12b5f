import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { callerFor } from "../../access/authentication.js";
import { createToken } from "../../access/tokens.js";
import { logText } from "../../memory/log/text.js";
import { periodOf } from "../../memory/log/when.js";
import { projectOf } from "../../notes/project.js";
import { digest } from "../../promoters/digest/job.js";
import { makeRun, snapshot } from "../support/home.js";
import { claudeSession, readDigests } from "../support/transcripts.js";
import { makeMemory, pluck, token } from "./views/support.js";

const search = { query: "kiln", mode: "keyword" };

test("a rename holds for recall, tokens and a rebuilt index, and rewrites no note", async () => {
  const m = makeMemory();
  const { paths } = m.indexes.settings;
  await m.ask("remember", { text: "The kiln fires on Mondays", project: "shop" });
  await m.ask("remember", { text: "The kiln is for sale", project: "market" });
  const made = await createToken(paths, { project: "shop", access: "write" });
  const before = snapshot(paths.notes);
  expect(await m.ask("renameProject", { from: "SHOP", to: "store" })).toMatchObject({
    notes: 1,
    formerNames: ["shop"],
  });
  await m.indexes.refresh(undefined, { rebuild: true });
  expect(snapshot(paths.notes)).toEqual(before);

  const holder = m.as(await callerFor(m.indexes.settings, made.token));
  for (const ask of [m.ask, holder]) {
    for (const project of ["shop", "store"])
      expect(pluck((await ask("search", { ...search, project })).hits, "project")).toEqual(["store"]);
  }
  expect(await holder("remember", { text: "Glaze first", project: "shop" })).toMatchObject({ project: "store" });
  expect((await projectOf(paths, "/elsewhere/store")).name).toMatch(/^store-/);
  await expect(m.ask("renameProject", { from: "market", to: "shop" })).rejects.toThrow(/merge/);
  await expect(holder("mergeProjects", { from: "market", into: "store" })).rejects.toThrow(/owner/);
  expect(pluck((await holder("projects")).projects, "name")).toEqual(["store"]);
  expect(await m.ask("renameProject", { from: "store", to: "shop" })).toMatchObject({ name: "shop", notes: 2 });
});

test("after a merge a session that goes on updates its one digest, under the new name", async () => {
  const m = makeMemory();
  const run = () => digest(m.indexes.settings, makeRun());
  const session = claudeSession({ cwd: "/made-up/old" }).user("Look at the kiln timer").agent("It is set to an hour.");
  session.save(m.home);
  claudeSession().user("Look at the kiln door").agent("The hinge is loose.").save(m.home);
  await run();
  await m.ask("mergeProjects", { from: "old", into: "shop" });
  session.user("Now look at the fan").agent("The fan is fine.").save(m.home);
  expect((await run()).counts).toMatchObject({ updated: 1, written: 0 });
  expect(readDigests(m.home).map(({ text }) => /^project: (.*)/m.exec(text)?.[1])).toEqual(["shop", "shop"]);
  expect((await m.ask("projects")).projects).toMatchObject([{ name: "shop", sessions: 2 }]);
  rmSync(join(m.indexes.settings.paths.state, "digest.sqlite"));
  expect((await run()).counts).toMatchObject({ written: 0, unchanged: 2 });
});

test("a lesson that was turned down stays so after a rename, and one that was kept is not written twice", async () => {
  const m = makeMemory();
  m.session(["From now on, always run the linter before you commit."]);
  m.session(["From now on, never edit the generated schema by hand."]);
  await m.promote();
  const [unwanted, kept] = m.promoted();
  await m.journal("reject", unwanted.key);
  rmSync(unwanted.path);
  await m.ask("renameProject", { from: "kiln", to: "oven" });
  await m.promote();
  expect(m.promoted()).toMatchObject([{ key: kept.key, scope: { project: "oven" } }]);
});

test("a read in a project that does not exist says so, and names only those that the caller sees", async () => {
  const m = makeMemory();
  await m.ask("remember", { text: "The kiln fires on Mondays", project: "shop", user: "ana" });
  await m.ask("remember", { text: "The kiln is for sale", project: "market" });
  for (const [name, input] of Object.entries({ search, context: {}, resume: {} })) {
    const { notices } = await m.as(token({ user: "ana" }))(name, { ...input, project: "Shop" });
    expect(notices, name).toContain('There is no project "Shop". Known: shop.');
  }
});

test.each([
  ["last Tuesday", "2026-03-10", "2026-03-10"],
  ["Tuesday", "2026-03-10", "2026-03-10"],
  ["last week", "2026-03-02", "2026-03-08"],
  ["since monday", "2026-03-09", "2026-03-12"],
  ["monday to friday", "2026-03-02", "2026-03-06"],
  ["february", "2026-02-01", "2026-02-28"],
  ["2026-01-05..2026-01-07", "2026-01-05", "2026-01-07"],
])("on Thursday 12 March, %s is %s to %s", (when, from, to) => {
  expect(periodOf(when, new Date("2026-03-12T15:00"))).toEqual({ from, to });
});

test("the log lists a period's sessions by title, and what was left open", async () => {
  const m = makeMemory();
  m.session(["Look at the timer", { section: "open", speaker: "agent", text: "Replace the timer's fuse" }]);
  m.session(["Look at the door"]);
  m.session(["Look at the till"], "shop");
  const titles = async (input: object) => pluck((await m.ask("log", input)).sessions, "title");
  expect(await titles({ when: "3 February 2026" })).toEqual(["s2"]);
  expect(await titles({ when: "February 2026", project: "kiln" })).toEqual(["s2", "s1"]);
  expect(logText(await m.ask("log", { open: true }))).toMatch(/Monday 2026-02-02\n- kiln: s1 .*\n +Left open: Replace/);
  expect((await m.ask("log", { limit: 2 })).hasMore).toBe(true);
  await expect(m.ask("log", { when: "whenever" })).rejects.toThrow(/Cannot tell when/);
});

test("what a later session of the project took up, or overtook, is no longer open", async () => {
  const m = makeMemory();
  const next = (text: string) => ({ section: "next", speaker: "tool", text }) as const;
  const [fuse, shelf, push] = ["To do: Replace the timer's fuse", "Shall I order a cordierite shelf?", "Shall I push?"];
  m.session(["Look at the timer", next(fuse), next(shelf), next(push)]);
  m.session([{ section: "goal", speaker: "tool", text: "Order a cordierite shelf" }], "shop");
  const open = async (input: object) => (await m.ask("log", { project: "kiln", ...input })).sessions.at(-1).open;
  expect(await open({})).toEqual([fuse, shelf, push]);
  m.session([{ section: "goal", speaker: "tool", text: "The timer needs another fuse" }]);
  expect(await open({})).toEqual([shelf]);
  expect(await open({ when: "2 February 2026" })).toEqual([shelf]);
  expect(pluck((await m.ask("resume", { project: "kiln" })).open, "text")).toEqual([shelf]);
});

test("the log folds a script's sessions of one title, and keeps to the period's days", () => {
  const work = (id: string, title: string, ended = "2026-02-03T12:00") => ({
    id,
    file: id,
    title,
    ended,
    asked: [],
    corrections: [],
    decisions: [],
    outcome: [],
    open: [],
  });
  const sessions = [
    work("a", "Mend the door", "2026-02-05T12:00"),
    ...["b", "c", "d"].map((id) => work(id, "Nightly review")),
  ];
  const period = { from: "2026-02-03", to: "2026-02-03" };
  expect(logText({ period, sessions, hasMore: false, notices: [] })).toMatch(
    /:\n\nTuesday 2026-02-03\n- Mend the door \(a\)\n- Nightly review \(b\)\n +And 2 more with this title\.$/,
  );
});

test("a project's folder that is still there comes before one that is gone", async () => {
  const m = makeMemory();
  const present = dirname(m.home.write("oven/package.json", "{}"));
  for (const folder of ["/made-up/kiln", present]) await projectOf(m.indexes.settings.paths, folder);
  m.session(["Look at the door"]);
  const { folders } = await m.ask("mergeProjects", { from: "oven", into: "kiln" });
  expect(folders).toEqual([expect.stringMatching(/oven$/), "/made-up/kiln"]);
});

test("a hand-over gives a later request with its result, and not a folder's rule once more without the folder", async () => {
  const m = makeMemory();
  const line = (section: "goal" | "result", text: string) => ({ section, speaker: "tool", text }) as const;
  const rule = "Always run the tests with pytest.";
  m.session([line("goal", "Mend the door"), line("goal", "Soften the buzzer"), line("result", "It is lower."), rule]);
  await m.ask("remember", { text: `In \`api/\`: ${rule}`, kind: "instruction", project: "kiln" });
  const { text } = await m.ask("resume", { project: "kiln" });
  expect(text).toContain('- Then asked: "Soften the buzzer" Result: It is lower.');
  expect(text.match(/pytest/g)).toHaveLength(1);
});
