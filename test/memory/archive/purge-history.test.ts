import {
  copyFileSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join, relative } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { OWNER } from "../../../access/caller.js";
import { versionsOf } from "../../../archive/history.js";
import { archive } from "../../../archive/job.js";
import { verifyArchive } from "../../../archive/verify.js";
import { purge } from "../../../memory/archive/purge.js";
import { dialectState } from "../../../memory/dialect-state.js";
import { findProblems } from "../../../memory/health/problems.js";
import { recordServing, servingsTo } from "../../../memory/moments/served.js";
import { fingerprint, sha256 } from "../../../notes/text.js";
import { digest } from "../../../promoters/digest/job.js";
import { lessonsIn } from "../../../promoters/lessons/replies.js";
import { readProposals, saveProposal } from "../../../promoters/promote/proposals.js";
import { makeRun, snapshot } from "../../support/home.js";
import { claudeSession } from "../../support/transcripts.js";
import { makeMemory } from "../views/support.js";

const SECRET = "quokkapassword";
const SAID = `The door code for the workshop is ${SECRET}.`;

function makeVault() {
  const memory = makeMemory({ schedule: { digest: false } });
  const { home, indexes } = memory;
  const { settings } = indexes;
  const holders = () =>
    Object.entries(snapshot(home.path)).flatMap(([path, text]) => (text.includes(SECRET) ? path : []));
  const keep = () => archive(settings, makeRun());
  async function erase(note: string, more = {}) {
    await indexes.refresh();
    return purge(indexes, { note, confirmed: true, ...more }, { actor: "owner" });
  }
  /** Purges, and checks that nothing is left, also after the next run. */
  async function eraseWholly(note: string, more = {}) {
    expect([(await erase(note, more)).left, holders()]).toEqual([[], []]);
    expect([(await keep()).problems, holders()]).toEqual([[], []]);
    expect(await verifyArchive(settings)).toMatchObject({ damage: [], unlisted: [] });
  }
  const shasOf = async (name: string) =>
    (await versionsOf(settings, [`memory/${name}`]))[0].flatMap(({ sha }) => sha ?? []);
  const at = (name: string) => join(settings.paths.notes, name);
  return { ...memory, write: home.note, at, notes: () => snapshot(at("")), holders, keep, erase, eraseWholly, shasOf };
}

test("a note with an id that was renamed and edited between two runs", async () => {
  const { write, at, keep, eraseWholly } = makeVault();
  write("old.md", `---\nid: door\n---\n${SAID}`);
  await keep();
  rmSync(at("old.md"));
  write("new.md", "---\nid: door\n---\nAsk Ana for the code.");
  await keep();
  await eraseWholly("door");
});

test.each([true, false])(
  "a note whose old name is another's now, which keeps its own history (archived: %s)",
  async (isArchived) => {
    const { write, at, keep, erase, eraseWholly, shasOf, notes } = makeVault();
    for (const text of [`Draft: ${SAID}`, SAID]) {
      write("old.md", text);
      await keep();
    }
    renameSync(at("old.md"), at("new.md"));
    write("old.md", "Glazes.");
    if (isArchived) await keep();
    expect((await erase("new.md", { confirmed: false })).erased).toEqual([at("new.md")]);
    await eraseWholly("new.md");
    expect([notes(), await shasOf("old.md")]).toEqual([{ "old.md": "Glazes." }, [sha256("Glazes.")]]);
  },
);

test("a note that took another's old name leaves that one's history alone", async () => {
  const { write, at, keep, eraseWholly, shasOf } = makeVault();
  write("old.md", "Glazes.");
  await keep();
  renameSync(at("old.md"), at("new.md"));
  write("old.md", SAID);
  await keep();
  await eraseWholly("old.md");
  expect([await shasOf("old.md"), await shasOf("new.md")]).toEqual([[sha256("Glazes.")], [sha256("Glazes.")]]);
});

test.each([
  ["was in a flow mapping", `---\n{id: door}\n---\n${SAID}`, undefined],
  ["was added later", SAID, "---\nid: door\n---\nAsk Bo."],
  ["was another at first", `---\nid: gate\n---\n${SAID}`, "---\nid: door\n---\nAsk Bo."],
])("a renamed and edited note whose id %s", async (_, first, second) => {
  const { write, at, keep, eraseWholly } = makeVault();
  for (const text of second ? [first, second] : [first]) {
    write("old.md", text);
    await keep();
  }
  rmSync(at("old.md"));
  write("new.md", "---\nid: door\n---\nAsk Ana.");
  await eraseWholly("door");
});

test("a note whose id was taken out", async () => {
  const { write, keep, eraseWholly } = makeVault();
  write("door.md", `---\nid: gate\n---\n${SAID}`);
  await keep();
  write("door.md", "Ask Ana.");
  await eraseWholly("door.md");
});

test("a deleted note with another id keeps the versions that it had under the same name, and that is said", async () => {
  const { write, at, keep, erase, shasOf } = makeVault();
  const glazes = "---\nid: glazes\n---\nCeladon.";
  write("a.md", glazes);
  await keep();
  rmSync(at("a.md"));
  await keep();
  write("a.md", SAID);
  expect([(await erase("a.md")).spared, await shasOf("a.md")]).toEqual([[at("a.md")], [sha256(glazes)]]);
});

test("a note that was renamed and later edited, while its old name is another's", async () => {
  const { write, at, keep, eraseWholly, shasOf } = makeVault();
  write("old.md", SAID);
  await keep();
  renameSync(at("old.md"), at("new.md"));
  write("old.md", "Glazes.");
  await keep();
  write("new.md", "Ask Ana.");
  await eraseWholly("new.md");
  expect(await shasOf("old.md")).toEqual([sha256("Glazes.")]);
});

test("a former name's earlier holder keeps its history", async () => {
  const { write, at, keep, eraseWholly, shasOf } = makeVault();
  write("draft.md", "Glazes.");
  await keep();
  renameSync(at("draft.md"), at("glazes.md"));
  write("draft.md", SAID);
  await keep();
  renameSync(at("draft.md"), at("door.md"));
  write("glazes.md", "Glazes, and slips.");
  await keep();
  await eraseWholly("door.md");
  expect(await shasOf("glazes.md")).toEqual(["Glazes.", "Glazes, and slips."].map(sha256));
});

test("a version that was copied to another note goes, and that note's is named by its note", async () => {
  const { write, at, keep, erase, shasOf } = makeVault();
  for (const name of ["door.md", "spare/key.md"]) {
    write(name, SAID);
    await keep();
  }
  write("door.md", "Ask Ana.");
  write("spare/key.md", "Ask Bo.");
  await keep();
  const { left } = await erase("door.md");
  expect([await shasOf("door.md"), left]).toMatchObject([[], [{ kind: "version", note: at("spare/key.md") }]]);
});

test("after any renames, swaps and edits that a run has seen, one note's versions go and all others stay", async () => {
  const step = fc.record({ note: fc.nat(2), renameTo: fc.option(fc.nat(3), { freq: 3 }) });
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 8 }), async (steps) => {
    const { write, at, keep, erase, shasOf } = makeVault();
    const names = ["a.md", "b.md", "c.md", "d.md"];
    const notes = names.slice(0, 3).map((name) => ({ name, texts: [`First of ${name}`] }));
    for (const { note, renameTo } of [{ note: 0, renameTo: 0 }, ...steps]) {
      const one = notes[note];
      const holder = notes.find(({ name }) => name === names[renameTo]);
      if (renameTo === null) one.texts.push(`${one.texts.at(-1)}, and more`);
      else if (holder) [one.name, holder.name] = [holder.name, one.name];
      else one.name = names[renameTo];
      for (const name of names) rmSync(at(name), { force: true });
      for (const { name, texts } of notes) write(name, texts.at(-1));
      await keep();
    }
    await erase(notes[0].name);
    const kept = new Set((await Promise.all(names.map(shasOf))).flat());
    expect(kept).toEqual(new Set(notes.slice(1).flatMap(({ texts }) => texts.map(sha256))));
  });
  const swap = { note: 1, renameTo: 0 };
  const edit = { note: 0, renameTo: null };
  const thereAndBack = [edit, swap, { note: 1, renameTo: null }, { ...swap, renameTo: 1 }, edit];
  await fc.assert(property, { numRuns: 8, examples: [[thereAndBack]] });
});

test("a name that tells of the text is said to stay, and so is a session's transcript", async () => {
  const { ask, home, erase } = makeVault();
  const [named, unnamed] = [
    await ask("remember", { text: SAID, subject: "gate" }),
    await ask("remember", { text: "Hi." }),
  ];
  expect((await erase(named.id)).names).toEqual([basename(named.path)]);
  expect((await erase(unnamed.id)).names).toEqual([]);
  const transcript = claudeSession().user(SAID).agent("Noted.").save(home);
  const { paths } = await digest(home.settings, makeRun());
  expect(await erase(paths[0])).toMatchObject({ transcripts: [transcript], left: [] });
});

test.each(["door.md", "link.md"])("conflict copies and links, when %s is named", async (name) => {
  const { write, at, keep, eraseWholly } = makeVault();
  const path = write("door.md", SAID);
  write("door 2.md", "Hinges need oil.");
  write("door.sync-conflict-20300101-120000-ABCDEFG.md", `${SAID} Or was it?`);
  const gone = write("door (Ana's conflicted copy 2030-01-01).md", `${SAID} Surely.`);
  copyFileSync(path, at("door (1).md"));
  symlinkSync(path, at("link.md"));
  linkSync(path, at("hard.md"));
  await keep();
  rmSync(gone);
  await keep();
  await eraseWholly(name);
  expect(readdirSync(at(""))).toEqual(["door 2.md"]);
});

test("a memory that was joined into another, which keeps its own words", async () => {
  const { ask, keep, eraseWholly } = makeVault();
  const { id } = await ask("remember", { text: SAID });
  const other = await ask("remember", {
    text: `The workshop has two doors.\n\n${SAID}`,
    subject: "doors",
    supersedes: id,
  });
  await keep();
  await eraseWholly(id);
  expect(readFileSync(other.path, "utf8")).toMatch(/---\nThe workshop has two doors.\n$/);
});

test("a note that it was joined into, and that is edited during the purge", async () => {
  const { ask, indexes, eraseWholly } = makeVault();
  const { id } = await ask("remember", { text: SAID });
  const { path } = await ask("remember", { text: `Two doors.\n\n${SAID}`, subject: "doors", supersedes: id });
  const refresh = indexes.refresh.bind(indexes);
  vi.spyOn(indexes, "refresh").mockImplementation((...given) => {
    const hasBegun = indexes.metadata.events({ event: "purge-start" }).length > 0;
    const text = readFileSync(path, "utf8");
    if (hasBegun && text.includes("Two")) writeFileSync(path, text.replace("Two", "Three"));
    return refresh(...given);
  });
  await eraseWholly(id);
  expect(readFileSync(path, "utf8")).toMatch(/---\nThree doors.\n$/);
});

test("an older export does not bring it back, under any of its names or as a line to remember", async () => {
  const { ask, write, at, keep, erase, eraseWholly, holders } = makeVault();
  const line = JSON.stringify({ type: "memory", text: `Spare: ${SECRET}`, importance: null, tags: null });
  expect(await ask("import", { lines: [line] })).toMatchObject({ imported: 1, errors: [] });
  const [{ id }] = (await ask("resume")).memories;
  write("old.md", SAID);
  const { lines } = await ask("export");
  await keep();
  renameSync(at("old.md"), at("new.md"));
  await erase(id);
  await eraseWholly("new.md");
  for (const scope of [{ overwrite: true }, { user: "ana" }])
    expect(await ask("import", { lines, ...scope })).toMatchObject({ imported: 0, kept: 2 });
  expect([(await ask("import", { lines: [line] })).kept, holders()]).toEqual([1, []]);
});

test("a short memory's words are in no file's name, and are found as well as ever", async () => {
  const { ask, keep, eraseWholly } = makeVault();
  const { id, path } = await ask("remember", { text: `Wifi: ${SECRET}` });
  await ask("update", { id, text: `Wifi is ${SECRET}` });
  expect(basename(path)).toMatch(/^m-\w{6}\.md$/);
  expect((await ask("search", { query: "wifi", mode: "keyword" })).hits).toMatchObject([{ path }]);
  await keep();
  await eraseWholly(id);
});

test("whatever else holds the text is named, in any folder and however it is written there", async () => {
  const { home, indexes, write, keep, erase } = makeVault();
  write("the-door-code-for-the-workshop-is-quokkapassword.md", SAID);
  write("diary.md", `Ana said: the **door code** for the workshop\nis ${SECRET}!`);
  write("other.md", "The door of the workshop is green.");
  home.write(
    join(indexes.settings.paths.state, "later-feature/log.jsonl"),
    JSON.stringify({ text: `Served:\n${SAID}` }),
  );
  await keep();
  const { left } = await erase("the-door-code-for-the-workshop-is-quokkapassword");
  const named = (wanted: string) =>
    left.filter(({ kind }) => kind === wanted).map(({ path }) => relative(home.path, path));
  expect(["note", "version", "other"].map(named)).toEqual([
    [".claude/memory/diary.md"],
    [".local/share/stillroom/archive/current/diary.md"],
    [".local/share/stillroom/later-feature/log.jsonl"],
  ]);
  expect(left[0].words).toBe("the door code for the workshop is quokkapassword");
  expect(named("record").join()).toMatch(/manifests.*journal/);
});

test("the working files that quote it or name it, which keep what is about other notes", async () => {
  const { indexes, write, erase, holders } = makeVault();
  const { paths } = indexes.settings;
  const session = { indexes, caller: OWNER };
  const notes = { [`memory/${SECRET}.md`]: SAID, "memory/glazes.md": "Glazes." };
  for (const [place, [note, quote]] of Object.entries(notes).entries()) {
    const evidence = [{ note, quote, path: write(basename(note), quote), mark: fingerprint(quote) }];
    await saveProposal(paths, { id: `p-${place}`, statement: quote, evidence } as any);
  }
  await lessonsIn(paths, { ask: async () => ({ lessons: [{ lesson: SAID }] }) } as any, "a session");
  const items = Object.keys(notes).map((note) => ({ note, why: "a rule" }));
  recordServing(paths, { time: "2030-01-01", sessionId: "s", scope: {}, event: "prompt", chars: 9, items });
  await dialectState("hints", z.string(), { mayQuoteNotes: true }).change(session, () => [SECRET]);
  const spending = dialectState("spending", z.number());
  await spending.change(session, () => [7]);
  const inState = () => holders().filter((path) => /\/(review|unfiled-replies|served|dialects)\//.test(path));
  expect(inState()).toHaveLength(4);

  await erase(SECRET);
  expect([inState(), await spending.read(session)]).toEqual([[], [7]]);
  expect([await readProposals(paths), servingsTo(paths, "s")]).toMatchObject([
    [{ id: "p-1" }],
    [{ items: [items[1]] }],
  ]);
});

test("only the earlier versions of a note that was put right by hand", async () => {
  const { write, keep, eraseWholly, notes, shasOf } = makeVault();
  const now = "The workshop opens at nine on weekdays.";
  for (const text of [`${now}\n${SAID}`, now]) {
    write("door.md", text);
    await keep();
  }
  await eraseWholly("door.md", { onlyEarlier: true });
  expect([notes(), await shasOf("door.md")]).toEqual([{ "door.md": now }, [sha256(now)]]);
});

test("a purge that was cut short is a problem until one finishes it, also one of the first release", async () => {
  const { write, at, keep, journal, indexes, erase, holders } = makeVault();
  write("door.md", SAID);
  await keep();
  await journal("purge-start", undefined, { files: ["memory/door.md"] });
  await journal("purge", "memory/door.md", { file: "memory/door.md" });
  rmSync(at("door.md"));
  await indexes.refresh();
  const isUnfinished = async () => (await findProblems(indexes)).some(({ code }) => code === "purge_unfinished");
  expect(await isUnfinished()).toBe(true);
  await erase("door.md");
  expect([await isUnfinished(), holders()]).toEqual([false, []]);
});

test("the next purge of any note finishes one that was cut short, whatever the archive has kept meanwhile", async () => {
  const { home, write, keep, journal, indexes, eraseWholly, notes } = makeVault();
  const draft = `Draft: ${SAID}`;
  write("door.md", SAID);
  write("other.md", "Glazes.");
  // It had erased the archive's copies, but neither the note nor the spool's, which the job then keeps under no name.
  home.write(join(indexes.settings.paths.spool, sha256(draft)), draft);
  const file = "memory/door.md";
  const versions = [draft, SAID].map((text) => ({ file, sha: sha256(text) }));
  await journal("purge-start", undefined, { files: [file], versions });
  await journal("purge", file, { file });
  await keep();
  await eraseWholly("other.md");
  expect(notes()).toEqual({});
});

test("the steps in docs/archive.md take a purged note's name out of the records, and keep every other version", async () => {
  const { home, indexes, write, keep, erase, holders, shasOf } = makeVault();
  const { journal, state } = indexes.settings.paths;
  write(`wifi-${SECRET}.md`, `Wifi ${SECRET}`);
  for (const text of ["One.", "Two."]) {
    write("other.md", text);
    await keep();
  }
  await erase(`wifi-${SECRET}`);
  await keep();
  for (const [name, text] of Object.entries(snapshot(journal)))
    home.write(join(journal, name), text.replaceAll(SECRET, "gone"));
  const records = Object.keys(snapshot(state)).filter((path) =>
    /^inventory|^archive\/(manifests|archive\.json|.*_journal)/.test(path),
  );
  for (const path of records) rmSync(join(state, path));
  rmSync(indexes.settings.paths.index, { recursive: true });
  await keep();
  expect([holders(), (await shasOf("other.md")).sort()]).toEqual([[], ["One.", "Two."].map(sha256).sort()]);
  expect(await verifyArchive(indexes.settings)).toMatchObject({ damage: [], unlisted: [] });
});
