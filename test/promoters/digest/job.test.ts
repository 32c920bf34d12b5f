import { appendFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { appendJournal } from "../../../notes/journal.js";
import { LIMITS } from "../../../notes/limits.js";
import { withoutMuted } from "../../../notes/muting.js";
import { fingerprint } from "../../../notes/text.js";
import { digest, digestFile } from "../../../promoters/digest/job.js";
import { linesRepeating } from "../../../promoters/digest/repeats.js";
import { type Home, makeHome, makeRun, snapshot } from "../../support/home.js";
import { SECRETS } from "../../support/secrets.js";
import { claudeSession, jsonl, readDigests } from "../../support/transcripts.js";

const run = (home: Home, options = {}) => digest(home.settings, makeRun(options));
const chat = (options = {}) => claudeSession(options).user("Prices are in euros.").agent("Noted.");
const ledgerOf = (home: Home) => join(home.settings.paths.state, "digest.sqlite");

test("a dry run writes nothing, a run writes a private digest, and a repeat changes no byte", async () => {
  const home = makeHome();
  const session = chat();
  session.save(home);
  const before = snapshot(home.path);
  expect((await run(home, { dryRun: true })).counts.written).toBe(1);
  expect(snapshot(home.path)).toEqual(before);

  const { paths } = await run(home);
  expect(readDigests(home)).toMatchObject([
    { file: `shop/2026-03-04-${session.id}.md`, path: paths[0], expires: "never" },
  ]);
  for (const path of [paths[0], ledgerOf(home)]) expect(statSync(path).mode & 0o077).toBe(0);
  const after = snapshot(home.path);
  for (const dryRun of [true, false])
    expect((await run(home, { dryRun })).counts).toEqual({ written: 0, updated: 0, unchanged: 1 });
  expect(snapshot(home.path)).toEqual(after);
});

test("a session is filed under the local day", async () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  const home = makeHome({ digest: { keepDays: 30 } });
  chat({ id: "late", start: "2026-03-04T16:00:00Z" }).save(home);
  await run(home);
  vi.unstubAllEnvs();
  expect(readDigests(home)).toMatchObject([{ file: "shop/2026-03-05-late.md", expires: "2026-04-04" }]);
});

test("a growing session keeps one digest, and an unfinished line waits", async () => {
  const home = makeHome();
  const session = chat();
  const path = session.save(home);
  const line = jsonl(session.user("Ship on Fridays.").records.slice(-1));
  appendFileSync(path, line.slice(0, 50));
  expect(await run(home)).toMatchObject({ counts: { written: 1 }, problems: [] });
  appendFileSync(path, line.slice(50));
  rmSync(ledgerOf(home));
  expect((await run(home)).counts).toEqual({ written: 0, updated: 1, unchanged: 0 });
  expect(readDigests(home).map(({ of }) => of("user"))).toEqual([["Prices are in euros.", "Ship on Fridays."]]);
});

test("a transcript of the same size and time is not read again", async () => {
  const home = makeHome();
  const path = chat().save(home);
  utimesSync(path, 1000, 1000);
  await run(home);
  writeFileSync(path, readFileSync(path, "utf8").replace("euros", "pesos"));
  utimesSync(path, 1000, 1000);
  await run(home);
  expect(readDigests(home)[0].text).toContain("euros");
});

const journal = (event: string) => (home: Home) =>
  appendJournal(home.settings.paths, [{ event, actor: "owner", note: "claude-code-one" }]);
const edit = (_: Home, path: string) => appendFileSync(path, "- My own remark.\n");
test.each([
  ["edited", edit],
  ["edited, and the ledger lost", (home: Home, path: string) => [edit(home, path), rmSync(ledgerOf(home))]],
  ["deleted", (_: Home, path: string) => rmSync(path)],
  ["forgotten", journal("forget")],
  ["purged", (home: Home, path: string) => journal("purge")(home).then(() => rmSync(path))],
])("a digest that was %s stays so, and later turns go into a second part", async (_, change) => {
  const home = makeHome();
  const session = chat({ id: "one" });
  session.save(home);
  const [path] = (await run(home)).paths;
  await change(home, path);
  const state = () => existsSync(path) && readFileSync(path, "utf8");
  const before = state();

  session.add({ type: "system" }).save(home);
  expect((await run(home)).counts["left alone"]).toBe(1);
  session.user("Ship on Fridays.").save(home);
  await run(home);
  expect(state()).toBe(before);
  expect(
    readDigests(home)
      .filter(({ part }) => part === 2)
      .map(({ of }) => of("user")),
  ).toEqual([["Ship on Fridays."]]);
});

test("what was forgotten in a digest stays so when the digest is written again", async () => {
  const home = makeHome();
  const session = claudeSession({ id: "one" }).user("Always fire the kiln on Tuesdays.");
  session.agent("Understood: I will fire the kiln on Tuesdays.").save(home);
  await run(home);
  const rule = "- User: Always fire the kiln on Tuesdays.";
  const lines = [fingerprint(rule), ...linesRepeating(readDigests(home)[0].text, [fingerprint(rule)], "")];
  expect(withoutMuted(readDigests(home)[0].text, lines)).not.toContain("Tuesdays");
  await appendJournal(home.settings.paths, [{ event: "mute", actor: "owner", note: "claude-code-one", lines }]);

  session.user("Now order more clay, please.").save(home);
  await run(home);
  const [{ text, title }] = readDigests(home);
  expect([title, text.includes(rule)]).toEqual(["Now order more clay, please", true]);
  expect(withoutMuted(text, lines)).not.toContain("Tuesdays");
});

test("a purged digest does not come back when the ledger is lost", async () => {
  const home = makeHome();
  chat({ id: "one" }).save(home);
  await journal("purge")(home);
  await run(home);
  expect(readDigests(home)).toEqual([]);
});

test.each(["shop", "SH*", "/made-up", "/made-up/*", "**/shop"])(
  "`exclude: %s` keeps a project out until it is lifted",
  async (exclude) => {
    const home = makeHome({ digest: { exclude } });
    chat().save(home);
    chat({ cwd: "/elsewhere/kiln" }).save(home);
    expect((await run(home)).counts).toMatchObject({ written: 1, excluded: 1 });
    home.configure({});
    expect((await run(home)).counts).toMatchObject({ written: 1, unchanged: 1 });
  },
);

test("a run with a scope touches only that project, and nothing for another user", async () => {
  const home = makeHome();
  chat().save(home);
  chat({ cwd: "/made-up/kiln" }).save(home);
  await run(home, { scope: { user: "someone" } });
  await run(home, { scope: { project: "kiln" } });
  expect(readDigests(home)).toMatchObject([{ project: "kiln" }]);
  expect((await run(home)).counts.written).toBe(1);
});

test("bad files and lines are reported, and stop nothing", async () => {
  const home = makeHome();
  const path = chat().save(home);
  appendFileSync(
    path,
    `{"torn\n${"x".repeat(LIMITS.transcriptLineBytes + 1)}\n${jsonl(claudeSession().user("Half \ud83d").records)}`,
  );
  home.write(".claude/projects/-x/wide.jsonl", Buffer.from(jsonl(chat().records), "utf16le"));
  home.write(".hermes/state.db", "not a database, though named as one");
  const { counts, problems } = await run(home);
  expect(counts).toMatchObject({ written: 1, unreadable: 1, failed: 1 });
  expect(problems.join("\n")).toMatch(/state\.db.*skipped line 4.*UTF-8/s);
  expect(readDigests(home)[0].of("user")).toEqual(["Prices are in euros.", "Half \uFFFD"]);
});

test("no name in a transcript places a file outside the digests folder", async () => {
  const home = makeHome();
  claudeSession({ id: "../../up", cwd: "../../.." }).user("Hello there.").save(home, "..Odd name.jsonl");
  await run(home);
  expect(readDigests(home)[0].file).toMatch(/^root\/2026-03-04-odd-name-[0-9a-f]{8}\.md$/);
});

test("one file can be digested now, into another store, which is tried again after a failure", async () => {
  const home = makeHome();
  const path = chat({ id: "one" }).save(home);
  chat().save(home);
  const store = vi
    .fn()
    .mockRejectedValueOnce(new Error("away"))
    .mockResolvedValue([{ outcome: "queued" }]);
  const now = () => digestFile(home.settings, path, makeRun(), store);
  expect((await now()).problems).toEqual([`${path}: away`]);
  expect((await now()).counts.queued).toBe(1);
  expect(store.mock.calls.map(([[made]]) => made.sessionId)).toEqual(["one", "one"]);
  expect(readDigests(home)).toEqual([]);
  await expect(digestFile(home.settings, `${path}.gone`, makeRun())).rejects.toMatchObject({ code: "not_found" });
});

test("a ledger from a newer version is refused", async () => {
  const home = makeHome();
  await run(home);
  new Database(ledgerOf(home)).exec("PRAGMA user_version = 99").close();
  await expect(run(home)).rejects.toMatchObject({ code: "newer_state" });
});

test("no planted secret is in any file that is written, and ordinary identifiers are", async () => {
  const home = makeHome();
  const ordinary =
    "3f786850e387550fdab836ed7e6dc881de23001b 0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d task-scheduler-settings";
  const places = [
    (text: string) => claudeSession().user(`See ${ordinary} and use ${text}`).refuse("make", `not with ${text}`),
    (text: string) => chat().fail(`deploy ${text}`, "error: no").bash(`deploy ${text} --force`).agent(`I used ${text}`),
    (text: string) => chat().fail("deploy", `error: refused ${text}`).add({ type: "ai-title", aiTitle: text }),
  ];
  // A session of its own for each place, so that a secret is not known from another.
  for (const place of places) {
    const records = Object.values(SECRETS).flatMap(({ text }) => place(text).records);
    for (const part of [records.slice(0, records.length / 2), records.slice(records.length / 2)]) {
      home.write(`.claude/projects/-made-up/${part[0].uuid}.jsonl`, jsonl(part));
    }
  }
  const job = makeRun();
  const tally = await digest(home.settings, job);
  const written = Object.entries(snapshot(home.path)).filter(([file]) => !file.startsWith(".claude/projects/"));
  const everything = JSON.stringify([written, tally, job.lines]);
  expect(Object.keys(SECRETS).length).toBeGreaterThanOrEqual(40);
  expect(tally.counts["secrets masked"]).toBeGreaterThan(Object.keys(SECRETS).length * 3);
  expect(Object.entries(SECRETS).filter(([, { value }]) => everything.includes(value.slice(0, 10)))).toEqual([]);
  expect(everything).toContain(ordinary);
});

test("a backlog that is read on other threads gives the digests of one that is read in turn", async () => {
  const sessions = Array.from({ length: 66 }, (_, nth) => chat().user(`Shelf ${nth} is oak.`).fail("make", "No rule"));
  const password = "Zq7vXk2mWp9rT";
  sessions.push(claudeSession({ cwd: `/made-up/${password}/shop` }).user(`DB_PASSWORD=${password}`));
  const resumed = claudeSession();
  resumed.records.push(...sessions[0].records);
  sessions.push(resumed.user("Ship on Fridays."));
  const [together, inTurn] = [makeHome(), makeHome()];
  for (const [nth, session] of sessions.entries()) {
    for (const home of [together, inTurn]) utimesSync(session.save(home), 1000 + nth, 1000 + nth);
    if (nth % 30 === 0) await run(inTurn);
  }
  await run(inTurn);
  expect(await run(together)).toMatchObject({ counts: { written: 68 }, problems: [] });
  const told = (home: Home) => readDigests(home).map(({ file, cwd, statements }) => ({ file, cwd, statements }));
  expect(told(together)).toEqual(told(inTurn));
  expect(
    readDigests(together)
      .find(({ file }) => file.includes(resumed.id))
      ?.of("user"),
  ).toEqual(["Ship on Fridays."]);
});
