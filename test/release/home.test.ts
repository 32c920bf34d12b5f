import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { restoreArchive } from "../../archive/restore.js";
import { verifyArchive } from "../../archive/verify.js";
import { openStillroom } from "../../index.js";
import { snapshot } from "../support/home.js";
import { FORMAT_1, releasedHome } from "../support/released-home.js";

const WRITTEN = join(FORMAT_1, "home");
const NOTES = ".claude/memory";
const DIGESTS = ".local/share/stillroom/digests";

describe.each(["as it was left", "after every job has run"])("the released HOME, %s", (state) => {
  const home = releasedHome();
  const { ids, files } = home;
  const isUntouched = state === "as it was left";
  const open = (token?: string) => openStillroom({ home: home.path, watch: false, token });
  let memory;
  const recalled = async (query: string) =>
    (await memory.recall({ query, mode: "keyword", tentative: true })).hits.map(({ text }) => text).join("\n");

  beforeAll(async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: home.now, shouldAdvanceTime: true });
    if (!isUntouched) {
      const ran = await home.cli("run", "all", "--no-embed", "--now", home.now.toISOString());
      expect(ran).toMatchObject({ code: 0 });
    }
    memory = await open();
  });
  afterAll(async () => {
    await memory?.close();
    vi.useRealTimers();
  });

  test("every note opens under its id", async () => {
    // A later build may withdraw these.
    const junk = isUntouched ? [] : [files.commandPair, files.bareChoice];
    const gone = [files.forgottenNote, files.forgottenDigest, ...junk];
    const notes = [NOTES, DIGESTS]
      .flatMap((folder) => Object.keys(snapshot(join(WRITTEN, folder))).map((file) => join(folder, file)))
      .filter((file) => !gone.includes(file) && !file.includes(".expired/"))
      .map((file) => ({ file, id: /^id: (.*)/m.exec(readFileSync(join(WRITTEN, file), "utf8"))?.[1] }))
      .filter(({ id }) => id !== ids.forgotten);
    expect(notes.length).toBeGreaterThan(20);
    for (const { file, id } of notes) {
      const path = join(home.path, file);
      expect(await memory.getMemory({ id: id ?? path })).toMatchObject({ path });
    }
  });

  test.each([
    ["resolver", "hall router"],
    ["cellar disk", "Snapshots"],
    ["celadon", "reducing atmosphere"],
    ["migrations", "Always run the migrations"],
    ["cooling curve", "tenths of a degree"],
    ["thermocouple", "cold junction"],
    ["urgent repairs", "Urgent repairs are the exception"],
    ["whiteboard", "old column names"],
    ["alder", "Nothing new to report on Alder"],
    ["firings start", "Thursdays"],
  ])("a search for %s finds its note", async (query, words) => {
    expect(await recalled(query)).toContain(words);
  });

  test.each([
    ["a forgotten memory", "blue planter"],
    ["a forgotten digest", "surprise party"],
    ["a superseded note", "Mondays"],
    ["an expired note", "trestles"],
    ["a forgotten rule, and the line that it came from", "copy the bookkeeper"],
  ])("%s stays out of recall", async (_, words) => {
    expect(JSON.stringify((await memory.search({ query: words, mode: "keyword" })).hits)).not.toContain(words);
  });

  test("`why` leads from a promoted note to its transcript's turn", async () => {
    const { sources } = JSON.parse((await home.cli("why", join(home.path, files.rule), "--json")).stdout);
    expect(sources).toMatchObject([
      { path: join(home.path, files.digest), citations: [{ turn: 1, isTranscriptKept: true }] },
    ]);
  });

  test("a note's earlier version is in its history", async () => {
    const { versions } = await memory.versions({ id: "memory/dns.md" });
    expect(versions).toHaveLength(2);
    expect((await memory.difference({ id: "memory/dns.md", to: versions[0].sha })).text).toContain("attic router");
  });

  test("the archive verifies, and restores what the release archived byte for byte", async () => {
    expect(await verifyArchive(home.settings)).toMatchObject({ damage: [] });
    const to = join(home.path, "restored");
    await restoreArchive(home.settings, { to, at: new Date("2026-03-03T00:00:00Z") });
    const restored = Object.values(snapshot(to));
    const archived = Object.entries({ ...snapshot(join(WRITTEN, NOTES)), ...snapshot(join(WRITTEN, DIGESTS)) });
    const lacking = archived.filter(([file, bytes]) => !file.includes(".expired/") && !restored.includes(bytes));
    expect(lacking.map(([file]) => basename(file))).toEqual([]);
  });

  test("the token works, and sees its own scope alone", async () => {
    const bot = await open(home.token);
    const { memories } = await bot.listMemories().finally(bot.close);
    expect(memories).toContainEqual(expect.objectContaining({ id: ids.scoped, externalId: "parcels" }));
    expect(memories.filter(({ app }) => app !== "shop")).toEqual([]);
  });

  test.each(["claude-code", "codex"])("`connect --remove` knows the entries that %s was given", async (agent) => {
    const entries = () => JSON.stringify(snapshot(join(home.path, agent === "codex" ? ".codex" : ".claude")));
    expect(entries()).toContain("main.js");
    expect(await home.cli("connect", agent, "--remove", "--yes")).toMatchObject({ code: 0 });
    expect(entries()).not.toContain("main.js");
  });
});
