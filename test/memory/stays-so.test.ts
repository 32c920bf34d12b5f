import { appendFileSync, copyFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { archive } from "../../archive/job.js";
import { followJournal } from "../../indexers/metadata/follow-journal.js";
import { memoryTools } from "../../mcp/memory.js";
import { reindex } from "../../memory/derived.js";
import { readJournal } from "../../notes/journal.js";
import { parseNote } from "../../notes/note.js";
import { serve } from "../../services/serve.js";
import { makeRun } from "../support/home.js";
import { indexesOf } from "../support/indexes.js";
import { asOwner } from "../support/pipeline.js";
import { ANY_PORTS } from "../support/service.js";
import { makeMemory } from "../support/verbs.js";

type Memory = ReturnType<typeof makeMemory>;

const read = (path: string) => readFileSync(path, "utf8");
const journalFile = ({ indexes: { settings } }: Memory) =>
  join(settings.paths.journal, readdirSync(settings.paths.journal).sort()[0]);
const dated = (day: number, more = {}) => ({ project: "kiln", created: `2026-01-0${day}`, ...more });

describe("a forgotten note", () => {
  it("is gone though another process has read the tombstone, and not yet the note", async () => {
    const m = makeMemory();
    const { id } = await m.call("remember", { text: "A zeppelin" });
    await m.journal("forget", id);
    const watcher = await indexesOf(m.home);
    await m.journal("revive", id);
    followJournal(watcher.metadata, m.home.settings.paths, { everyFile: true });
    await m.indexes.refresh([]);
    expect(await m.found("zeppelin")).toHaveLength(1);
    await m.journal("forget", id);
    followJournal(watcher.metadata, m.home.settings.paths, { everyFile: true });
    expect(await m.found("zeppelin")).toEqual([]);
  });

  it("is gone though a scan read the note just before, and stores that reading just after", async () => {
    const m = makeMemory();
    const { id, path } = await m.call("remember", { text: "A zeppelin" });
    const watcher = await indexesOf(m.home);
    appendFileSync(path, "\n");
    const { db } = watcher.metadata;
    const write = db.write.bind(db);
    db.write = (action) => {
      db.write = write;
      appendFileSync(
        journalFile(m),
        `${JSON.stringify({ id: "x", time: "", event: "forget", actor: "a", note: id })}\n`,
      );
      followJournal(m.indexes.metadata, m.home.settings.paths, { everyFile: true });
      return write(action);
    };
    await watcher.refresh([path]);
    expect(await m.found("zeppelin")).toEqual([]);
  });

  it("is gone after the day's journal was replaced by a shorter copy, and a rebuild loses nothing", async () => {
    const m = makeMemory();
    const [one, two] = [
      await m.call("remember", { text: "A zeppelin" }),
      await m.call("remember", { text: "A blimp" }),
    ];
    const older = read(journalFile(m));
    await m.call("forget", { id: one.id });
    await m.call("remember", { text: "A kite" });
    writeFileSync(journalFile(m), older);
    await m.call("forget", { id: two.id });
    expect(await m.found("blimp")).toEqual([]);
    expect((await reindex(m.indexes, { rebuild: true })).mended).toMatchObject([{ entries: 3 }]);
    expect(await m.found("zeppelin blimp kite")).toEqual(["A kite"]);
  });

  it("is gone, in the right order, after a wrong clock left files in the future", async () => {
    const m = makeMemory();
    const { id } = await m.call("remember", { text: "A zeppelin" });
    for (const day of ["2099-01-01", "2099-01-02"]) {
      const entry = { id: day, time: day, event: "revive", actor: "owner", note: id };
      m.home.write(join(m.home.settings.paths.journal, `${day}.jsonl`), `${JSON.stringify(entry)}\n`);
    }
    await m.call("forget", { id });
    expect(await m.found("zeppelin")).toEqual([]);
    await reindex(m.indexes, { rebuild: true });
    expect(await m.found("zeppelin")).toEqual([]);
  });

  it("comes back from no damaged byte of its tombstone, with the archive alone to mend it from", async () => {
    const m = makeMemory();
    const { id } = await m.call("remember", { text: "A zeppelin" });
    const start = read(journalFile(m)).length;
    await m.call("forget", { id });
    const end = read(journalFile(m)).length;
    await m.call("remember", { text: "A kite" });
    await archive(m.indexes.settings, makeRun());
    const sound = read(journalFile(m));
    const places = [start, start + 10, sound.indexOf("forget", start), sound.indexOf(id, start), end - 2, end - 1];
    for (const place of places) {
      writeFileSync(journalFile(m), `${sound.slice(0, place)}#${sound.slice(place + 1)}`);
      rmSync(m.home.settings.paths.index, { recursive: true });
      const indexes = await indexesOf(m.home);
      expect((await reindex(indexes, { rebuild: true })).mended, `byte ${place}`).toHaveLength(1);
      expect(indexes.metadata.standing(id).forgotten).toBe(true);
      expect(indexes.metadata.problems()).toEqual([]);
    }
  });

  it.each(["the index", "the archive"])("is gone after its day's journal was deleted, by way of %s", async (source) => {
    const m = makeMemory();
    await m.call("forget", { id: (await m.call("remember", { text: "A zeppelin" })).id });
    if (source === "the archive") {
      await archive(m.indexes.settings, makeRun());
      rmSync(m.home.settings.paths.index, { recursive: true });
    }
    rmSync(journalFile(m));
    const indexes = await indexesOf(m.home);
    await reindex(indexes, { rebuild: true });
    expect((await asOwner(indexes, "listMemories", {})).total).toBe(0);
    // A file that was only renamed has lost nothing.
    renameSync(journalFile(m), join(m.home.settings.paths.journal, "2020-01-01.jsonl"));
    expect((await reindex(indexes, { rebuild: true })).mended).toEqual([]);
  });

  it.each(["command", "service"])("is not found by a %s that makes a new index of a damaged journal", async (by) => {
    const m = makeMemory();
    await m.call("forget", { id: (await m.call("remember", { text: "A zeppelin" })).id });
    await archive(m.indexes.settings, makeRun());
    writeFileSync(journalFile(m), read(journalFile(m)).replace('"forget"', '"forgat"'));
    rmSync(m.home.settings.paths.index, { recursive: true });
    if (by === "service") {
      m.home.configure(ANY_PORTS);
      const service = await serve(m.home.settings, { info() {}, warn() {}, error() {} }, ["metadata"]);
      onTestFinished(() => service.stop());
      await expect.poll(() => read(journalFile(m)), { timeout: 30_000 }).toContain('"forget"');
    } else expect(JSON.parse((await m.home.cli("list", "--json")).stdout)).toEqual([]);
  });

  it("is reported when nothing can mend its tombstone, and a torn line is not", async () => {
    const m = makeMemory();
    await m.call("forget", { id: (await m.call("remember", { text: "A zeppelin" })).id });
    appendFileSync(journalFile(m), '{"id":"torn","ti\n');
    expect([...readJournal(m.home.settings.paths)].map(({ damaged }) => damaged)).toEqual([0]);
    writeFileSync(journalFile(m), read(journalFile(m)).replace('"forget"', "'forget\""));
    rmSync(m.home.settings.paths.index, { recursive: true });
    const indexes = await indexesOf(m.home);
    expect((await asOwner(indexes, "status", {})).attention.join()).toContain("journal is damaged");
    expect((await asOwner(indexes, "search", { query: "x", mode: "keyword" })).degraded.join()).toContain("damaged");
  });

  it("is not found in the archive by the command", async () => {
    const m = makeMemory();
    const notes = [{ project: "kiln" }, { project: "kiln" }, { project: "loom" }];
    const { memories } = await m.call("rememberMany", { items: notes.map((one) => ({ ...one, text: "A zeppelin" })) });
    await m.call("forget", { id: memories[0].id });
    for (const { path } of memories) rmSync(path);
    const { stdout } = await m.home.cli("search", "zeppelin", "--archived", "--project", "kiln", "--json");
    expect(JSON.parse(stdout).hits).toMatchObject([{ path: memories[1].path, score: 1, collection: "memory" }]);
  });
});

describe("a sync tool's copy", () => {
  it.each([".sync-conflict-20260101-120000-ABC", " (Ana's conflicted copy 2026-01-01)", " 2"])(
    "named %s stays superseded, and is named by the status",
    async (suffix) => {
      const m = makeMemory();
      const old = await m.call("remember", { text: "Lives in Oslo", subject: "city" });
      await m.call("remember", { text: "Lives in Lima", subject: "city" });
      const copy = old.path.replace(/\.md$/, `${suffix}.md`);
      copyFileSync(old.path, copy);
      for (const rebuild of [false, true]) {
        await reindex(m.indexes, { rebuild });
        expect(await m.found("lives")).toEqual(["Lives in Lima"]);
        expect(await m.call("getMemory", { id: old.id })).toMatchObject({ path: old.path, status: "superseded" });
        expect((await m.call("status")).problems).toMatchObject([{ path: copy, kind: "duplicate" }]);
      }
    },
  );

  it("that only adds to the name does not serve the old words once the note is corrected", async () => {
    const m = makeMemory();
    const { id, path } = await m.call("remember", { text: "Lives in Oslo", subject: "city" });
    copyFileSync(path, path.replace(/\.md$/, " 2.md"));
    await m.indexes.refresh();
    await m.call("update", { id, text: "Lives in Lima" });
    expect(await m.found("lives")).toEqual(["Lives in Lima"]);
    rmSync(path);
    await m.indexes.refresh();
    expect(await m.found("lives")).toEqual(["Lives in Oslo"]);
  });

  it("is not what a person copied and named for something else, though they left the id in it", async () => {
    const m = makeMemory();
    m.home.note("port.md", "---\nid: ports\n---\nThe port is 2.");
    m.home.note("port-staging.md", "---\nid: ports\n---\nThe port for staging is 3.");
    await m.indexes.refresh();
    expect(await m.found("staging")).toEqual(["The port for staging is 3."]);
  });

  it("of a note with no id is served only once the note itself is gone", async () => {
    const m = makeMemory();
    const path = m.home.note("port.md", "The port is 2.");
    m.home.note("port.sync-conflict-20260101-120000-ABC.md", "The port is 1.");
    await m.indexes.refresh();
    expect(await m.found("port")).toEqual(["The port is 2."]);
    rmSync(path);
    await m.indexes.refresh();
    expect(await m.found("port")).toEqual(["The port is 1."]);
  });
});

describe("a scoped note whose frontmatter breaks", () => {
  const breaks: Record<string, (text: string) => string> = {
    "a merge marker above": (text) => `<<<<<<< HEAD\n${text}`,
    "text above": (text) => `Some words.\n\n${text}`,
    "a tab": (text) => text.replace("  user:", "\tuser:"),
    "lost indentation": (text) => text.replace("  user:", "user:"),
    "no closing fence": (text) => text.replace("\n---\n", "\n"),
    "no opening fence, and CRLF": (text) => text.slice(4).replaceAll("\n", "\r\n"),
    "a lost colon": (text) => text.replace("user:", "user"),
    "a lost line": (text) => text.replace("scope:\n", ""),
    "no fences": (text) => text.replaceAll("---\n", ""),
    "other frontmatter above": (text) => `---\ntags: [a]\n---\n${text}`,
    "a merge marker inside": (text) => text.replace("  user: ana", "<<<<<<< HEAD\n  user: ana\n=======\n>>>>>>> b"),
  };

  it.each(Object.entries(breaks))("by %s is hidden from all but the owner, and reported", async (_, damage) => {
    const m = makeMemory();
    const { path } = await m.call("remember", { text: "Ana's zeppelin", user: "ana" });
    writeFileSync(path, damage(read(path)));
    await m.indexes.refresh();
    const bob = m.as({ scope: { user: "bob" }, seesUnscoped: true });
    expect((await bob("search", { query: "zeppelin", mode: "keyword" })).hits).toEqual([]);
    expect(await m.found("zeppelin")).toHaveLength(1);
    expect(m.indexes.metadata.problems()[0].message).toContain("only the owner sees it");
  });

  it.each([
    "Write this:\n\n```\n---\nid: a\nscope:\n  user: ana\n---\n```\n",
    "Plan\n---\nproject: the kitchen\n",
    "---\nscope: the whole team\nuser: ana\n---\nText",
    "---\nproject: kiln\ndescription: Use when: firing\n---\nText",
  ])("is not seen in %j", (text) => expect(parseNote(text, "a.md").scope.tenant).toBeUndefined());
});

describe("a context", () => {
  it("leads with an old pinned checklist, whole, among more rules than fit", async () => {
    const m = makeMemory();
    const steps = Array.from({ length: 12 }, (_, nth) => `- Check valve number ${nth} before the kiln is lit.`);
    const text = `Before a firing:\n\n${steps.join("\n")}`;
    await m.call("remember", { text, pinned: true, project: "kiln", createdAt: "2020-01-01" });
    const rule = (nth: number) => ({ text: `Always do step ${nth} ${"with care ".repeat(15)}`, kind: "instruction" });
    await m.call("rememberMany", { project: "kiln", items: Array.from({ length: 40 }, (_, nth) => rule(nth)) });
    for (const query of [undefined, "step 3"]) {
      const context = await m.call("context", { query, project: "kiln", mode: "keyword" });
      expect(context.text.split("\n").slice(1, 14)).toEqual(["Before a firing:", ...steps]);
    }
  });

  it("gives the start of a pinned note that cannot fit, and still has room for rules", async () => {
    const m = makeMemory();
    const text = Array.from({ length: 400 }, (_, nth) => `Sentence number ${nth} is here.`).join(" ");
    await m.call("rememberMany", {
      items: [
        { text, pinned: true },
        { text: "Never rush.", kind: "instruction" },
      ],
    });
    expect((await m.call("context")).text).toMatch(/Sentence number 0 .* ….*Never rush/s);
  });

  it("gives a rule's second paragraph, and none of a promoted note's evidence", async () => {
    const m = makeMemory();
    const body =
      "# No deploys\n\nNever deploy on Fridays.\n\nException: hotfixes.\n\nWhen: deploying\n\n> So I said. ([2026-03-04](s1.md))\n\n> Nor on holidays.";
    m.note("rule", { kind: "instruction", source: "stillroom-promote" }, body);
    await m.indexes.refresh();
    expect((await m.call("context")).text).toMatch(
      /\]\nNever deploy on Fridays.\nException: hotfixes.\n> Nor on holidays.$/,
    );
  });

  it("holds no note whose day of expiry has passed, as search and lists do not", async () => {
    const m = makeMemory();
    await m.call("remember", { text: "Always ride the zeppelin.", kind: "instruction", expires: "2020-01-01" });
    const [context, list] = [await m.call("context"), await m.call("listMemories")];
    expect([context.text, list.total, await m.found("zeppelin")]).toEqual(["", 0, []]);
  });
});

describe("settling", () => {
  it("against a promoted fact takes its words out of the digest, until it is undone", async () => {
    const m = makeMemory();
    m.session(["Remember that the backup runs at 02:00."]);
    m.note("new", { project: "kiln", created: "2026-03-01" }, "The backup runs at 03:15.");
    await m.promote();
    const { run } = await m.call("settle", { id: (await m.call("conflicts")).conflicts[0].id, keep: "newer" });
    expect((await m.found("backup")).join()).not.toContain("02:00");
    await m.call("revert", { run });
    for (const tier of ["session", "working"])
      expect((await m.found("backup", { tiers: [tier] })).join()).toContain("02:00");
  });

  it.each([
    ["on its line", "The backup runs at 02:00. The spare disk is in the blue drawer."],
    ["before a semicolon", "The backup runs at 02:00; the spare disk is in the blue drawer."],
    [
      "and its heading",
      "# The backup runs at 02:00\n\nThe backup runs at 02:00. The spare disk is in the blue drawer.",
    ],
    ["wrapped, in bold", "The spare disk is in the blue drawer. The backup\nruns at **02:00**."],
  ])("takes out only the disputed sentence, %s, until it is undone", async (_, text) => {
    const m = makeMemory();
    m.note("old", dated(1), text);
    m.note("new", dated(2), "The backup runs at 03:15.");
    await m.distil();
    const [{ id }] = (await m.call("conflicts")).conflicts;
    const { run } = await m.call("settle", { id, keep: "newer" });
    expect(await m.found("drawer", { tiers: ["working"] })).toHaveLength(1);
    await m.distil({ days: 28 });
    expect(m.pages()[0].text).toMatch(/^(?!.*02:00).*drawer/s);
    await m.call("update", { id: "old", text: "The spare disk is in the red drawer." });
    await reindex(m.indexes, { rebuild: true });
    expect((await m.found("backup spare disk")).join()).not.toContain("02:00");
    expect(await m.found("drawer", { tiers: ["working"] })).toHaveLength(1);

    await m.call("revert", { id: (await m.call("audit", { event: "write" })).entries[0].id });
    expect((await m.found("backup spare disk")).join()).not.toContain("02:00");
    await m.call("revert", { run });
    expect((await m.found("backup", { tiers: ["working"] })).join()).toContain("02:00");
    expect((await m.call("conflicts")).conflicts).toMatchObject([{ id }]);
  });
});

describe("a correction", () => {
  it("changes only the typo in a person's own note", async () => {
    const m = makeMemory();
    const text =
      "\uFEFF\r\nTeh router.\r\npassword: Xk9$mQ2vLp7wZ\r\n![](data:image/png;base64,AAAA)\r\nTeh token=Zr8Kq1Vb7Nm3Xc5Lp9Wd\r\n\r\n";
    const path = m.home.note("router.md", text);
    await m.indexes.refresh();
    const shown = (await m.call("getMemory", { id: path })).text;
    await m.call("update", { id: path, text: shown.replaceAll("Teh", "The") });
    expect(read(path)).toBe(text.replaceAll("Teh", "The"));
    await m.call("update", { id: path, text: `${shown}\npassword: Qw3!nB6yTr8uJ` });
    expect(read(path)).toMatch(/Xk9\$mQ2vLp7wZ.*password: \[redacted:/s);
  });

  it("may hand back the whole file that `get` gave", async () => {
    const m = makeMemory();
    const text = "---\ntags: [net]\n---\nTeh router.";
    const path = m.home.note("router.md", text);
    await m.indexes.refresh();
    const shown = (await m.call("get", { file: path, lineNumbers: false })).text;
    await m.call("update", { id: path, text: shown.replace("Teh", "The") });
    expect(read(path)).toBe(text.replace("Teh", "The"));
  });

  it("by hand of a promoted fact also keeps its old words from answering or counting as support", async () => {
    const m = makeMemory();
    const said = "Remember that the staging database listens on port 5432.";
    m.session([said]);
    await m.promote();
    const [{ path, text }] = m.promoted();
    writeFileSync(path, text.replace("kind:", "tags: [db]\nkind:"));
    await m.promote();
    expect(await m.found("5432", { tiers: ["session"] })).toHaveLength(1);
    writeFileSync(path, text.replace(/5432(?=\.\n)/, "6543"));
    const repeat = m.session([said]);
    const { id, counts } = await m.promote();
    expect(counts.strengthened).toBe(0);
    rmSync(repeat);
    await m.indexes.refresh();
    expect(await m.found("5432", { tiers: ["session"] })).toEqual([]);
    const start = await m.call("resume", { project: "kiln" });
    expect(memoryTools.tools.resume.render?.(start).join()).toMatch(/^(?!.*5432).*6543/s);
    await m.call("revert", { run: id });
    await m.promote();
    expect(await m.found("5432", { tiers: ["session"] })).toHaveLength(1);
  });

  it("of a page's line, title and tags outlasts a correction of another line of its source", async () => {
    const m = makeMemory();
    m.note("a", dated(1), "- Celadon runs.\n- Tenmoku pools.");
    await m.distil();
    const { id, text } = await m.call("getMemory", { id: m.pages()[0].key });
    await m.call("update", { id, text: text.replace("runs", "crazes").replace(/^# .*/, "# Glazes"), tags: ["mine"] });
    await m.call("update", { id: "a", text: "- Celadon runs.\n- Tenmoku shines." });
    await m.distil({ days: 28 });
    expect(m.pages()).toMatchObject([{ title: "Glazes", tags: ["mine"] }]);
    expect(m.pages()[0].text).toMatch(/^(?!.*(?:runs|pools))(?=.*crazes).*shines/s);
    await m.call("update", { id: "a", text: "- Celadon cracks.\n- Tenmoku shines." });
    expect(await m.found("crazes")).toEqual([]);
  });

  it("keeps the name of a note that is linked to", async () => {
    const m = makeMemory();
    const { id, path } = await m.call("remember", { text: "Tea at four." });
    await m.call("remember", { text: `See [[${id}]].` });
    expect((await m.call("update", { id, text: "Tea at five." })).path).toBe(path);
  });

  it("of a promoted fact keeps its name, and its old words neither answer nor count as support", async () => {
    const m = makeMemory();
    const said = "Remember that the staging database listens on port 5432.";
    const saidBack = { speaker: "agent", text: "Noted: the staging database listens on port 5432." };
    m.session([said, { section: "goal", turn: 1, text: said }, saidBack]);
    await m.promote();
    const { id, text, path } = await m.call("getMemory", { id: m.promoted()[0].key });
    const corrected = await m.call("update", { id, text: text.replace(/5432(?=\.\n)/, "6543") });
    expect([corrected.path, await m.found("5432", { tiers: ["session"] })]).toEqual([path, []]);
    m.session([said]);
    expect((await m.promote()).counts.strengthened).toBe(0);
    await m.call("revert", { id: (await m.call("audit", { event: "write", note: id })).entries[0].id });
    expect(await m.found("5432", { tiers: ["session"] })).toHaveLength(2);
  });

  it("of one line of a source leaves its other lines on the page", async () => {
    const m = makeMemory();
    m.note("a", dated(1), "- Celadon runs.\n- Tenmoku pools.");
    await m.distil();
    await m.call("update", { id: "a", text: "- Celadon crazes.\n- Tenmoku pools." });
    const onPage = async () => (await m.found("celadon tenmoku", { tiers: ["distilled"] })).join();
    expect(await onPage()).toMatch(/^(?!.*runs).*Tenmoku/s);
    await m.distil({ days: 28 });
    expect(await onPage()).toMatch(/^(?!.*runs)(?=.*crazes).*Tenmoku/s);
  });

  it("of a page, and its pin, outlast the next pages", async () => {
    const m = makeMemory();
    m.note("a", dated(1), "- Celadon runs.\n- Tenmoku pools.");
    await m.distil();
    const { id, text, path } = await m.call("getMemory", { id: m.pages()[0].key });
    expect((await m.call("update", { id, text: text.replace("runs", "crazes"), pinned: true })).path).toBe(path);
    for (const [nth, more] of ["Shino crawls.", "Ash drips."].entries()) {
      m.note(`n${nth}`, dated(2), more);
      await m.distil({ days: 28 + nth });
      expect(m.pages()).toMatchObject([{ fields: { pinned: "true" }, text: expect.stringContaining(more) }]);
      expect(m.pages()[0].text).toMatch(/^(?!.*runs).*Celadon crazes/s);
    }
    await m.call("forget", { id: "a" });
    expect(await m.found("celadon")).toEqual([]);
  });
});

it("a source that is revived after a distil is on the next page", async () => {
  const m = makeMemory();
  m.note("a", dated(1), "Celadon runs.");
  m.note("b", dated(2), "Tenmoku pools.");
  await m.distil();
  for (const [nth, verb] of (["forget", "revive"] as const).entries()) {
    await m.call(verb, { id: "a" });
    await m.distil({ days: 28 + nth });
    expect(m.pages()[0].text.includes("Celadon")).toBe(verb === "revive");
  }
});

it("stores nothing of a batch whose second item is refused", async () => {
  const m = makeMemory({ collections: { vault: { path: "vault" } } });
  m.home.write("vault/mine.md", "---\nexternal_id: k\n---\nMine.");
  await m.indexes.refresh();
  const refused = { text: "Second", externalId: "k", subject: "s" };
  for (const first of [{ text: "First" }, { text: "First", subject: "s" }]) {
    await expect(m.call("rememberMany", { items: [first, refused] })).rejects.toMatchObject({ code: "conflict" });
    expect(await m.found("first")).toEqual([]);
  }
});
