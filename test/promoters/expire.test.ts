import { join } from "node:path";
import { expect, test } from "vitest";
import { appendJournal } from "../../notes/journal.js";
import { expire } from "../../promoters/expire.js";
import { withRefusal } from "../crashes/faults.js";
import { makeRun, snapshot } from "../support/home.js";
import { indexed } from "../support/indexes.js";
import { undoRun } from "../support/pipeline.js";

const now = new Date(2030, 5, 1, 12);
const note = (frontmatter) => `---\n${frontmatter}\n---\nText.\n`;
const OLD_FINDING = "category: transient-finding\ncreated: 2030-01-01";

async function expired(indexes, options = {}) {
  await indexes.refresh();
  return (await expire(indexes, makeRun({ now, ...options }))).counts.expired;
}

test.each([
  [1, "a.md", "expires: 2030-05-31"],
  [0, "a.md", "expires: 2030-06-01"],
  [1, "a.md", "Expires: 31 May 2030"],
  [1, "a.md", "expires: 2030-06-01 11:59"],
  [0, "a.md", "expires: 2030-06-01 12:01"],
  [0, "a.md", "created: 2001-01-01"],
  [1, "a.md", "category: transient-finding\ncreated: 2030-03-02"],
  [0, "a.md", "category: transient-finding\ncreated: 2030-03-03"],
  [1, "a.md", "category: Session-Summary\ncreated: 2030-05-01"],
  [0, "a.md", "category: decision-record\ncreated: 2001-01-01"],
  [0, "a.md", "category: transient-finding\ncreated: 03/04/2030"],
  [0, "a.md", `${OLD_FINDING}\nexpires: never`],
  [0, "a.md", `${OLD_FINDING}\nexpires: 03/04/2031`],
  [0, "a.md", `${OLD_FINDING}\ntier: durable`],
  [0, "a.md", `${OLD_FINDING}\npinned: true`],
  [0, "a.md", `${OLD_FINDING}\npromoted: 2030-05-01`],
  [0, "distilled/a.md", OLD_FINDING],
  [1, "distilled/a.md", "expires: 2030-01-01"],
  [0, "core-context.md", "expires: 2030-01-01"],
  [0, "../skills/x/SKILL.md", "expires: 2030-01-01"],
  [1, "a.md", "created: 2030-05-01\nexpires_unused_days: 30"],
  [0, "a.md", "created: 2030-05-10\nexpires_unused_days: 30"],
  [0, "a.md", "created: 2030-05-01\nexpires_unused_days: soon"],
])("%i expire of %s with %j", async (count, name, frontmatter) => {
  const { indexes } = await indexed({ [name]: note(frontmatter) });
  expect(await expired(indexes)).toBe(count);
});

test("moves a note aside unchanged, once, and never over another", async () => {
  const text = note("expires: 2030-01-01");
  const { home, indexes } = await indexed({ "shared/a.md": text, "b.md": "Stays." });
  const { notes, digests } = home.settings.paths;
  home.write(join(digests, "shop/d.md"), text);
  expect(await expired(indexes, { dryRun: true })).toBe(2);
  expect(await expired(indexes)).toBe(2);
  expect(await expired(indexes)).toBe(0);
  home.note("shared/a.md", `${text}Again.`);
  await expired(indexes);
  expect(snapshot(digests)).toEqual({ ".expired/2030-06-01/shop/d.md": text });
  expect(snapshot(notes)).toEqual({
    ".expired/2030-06-01/shared/a.md": text,
    ".expired/2030-06-01/_2/shared/a.md": `${text}Again.`,
    "b.md": "Stays.",
  });
});

test("upward feedback renews a category's time, and use puts off expiry by disuse", async () => {
  const { home, indexes } = await indexed({
    "liked.md": note(OLD_FINDING),
    "only-used.md": note(OLD_FINDING),
    "dated.md": note("expires: 2030-01-01"),
    "used.md": note("created: 2030-01-01\nexpires_unused_days: 30"),
  });
  const up = (name) => ({ event: "feedback", value: "up", actor: "owner", note: `memory/${name}` });
  const use = (name) => ({ event: "use", actor: "owner", note: `memory/${name}` });
  const entries = [up("liked.md"), up("dated.md"), use("only-used.md"), use("used.md")];
  await appendJournal(home.settings.paths, entries, new Date(2030, 4, 20));
  await expired(indexes);
  const left = Object.keys(snapshot(home.settings.paths.notes)).filter((name) => !name.startsWith("."));
  expect(left).toEqual(["liked.md", "used.md"]);
});

test("keeps to its scope, and an edit made meanwhile wins", async () => {
  const { home, indexes } = await indexed({
    "ann.md": note("expires: 2030-01-01\nscope: {user: ann}"),
    "bob.md": note("expires: 2030-01-01\nscope: {user: bob}"),
  });
  expect(await expired(indexes, { scope: { user: "ann" } })).toBe(1);
  expect(await expired(indexes, { explain: () => home.note("bob.md", "Edited.") })).toBe(0);
  expect(snapshot(home.settings.paths.notes)["bob.md"]).toBe("Edited.");
});

test("an expiry that was undone is not repeated until the note is edited", async () => {
  const { home, indexes } = await indexed({ "a.md": note("expires: 2030-01-01") });
  await expired(indexes, { id: "first" });
  await undoRun(indexes, "first");
  expect(await expired(indexes)).toBe(0);
  home.note("a.md", note("expires: 2030-02-01"));
  expect(await expired(indexes)).toBe(1);
});

test("leaves a forgotten note where it is while it keeps an older one out of recall", async () => {
  const { home, indexes } = await indexed({ "old.md": "Old.", "new.md": note("expires: 2030-01-01\nsupersedes: old") });
  await appendJournal(home.settings.paths, [{ event: "forget", actor: "owner", note: "memory/new.md" }]);
  expect(await expired(indexes)).toBe(0);
  expect(indexes.metadata.list({})).toEqual([]);
});

test("a folder that refuses is named, and the notes in the others expire", async () => {
  const due = note("expires: 2030-01-01");
  const { indexes } = await indexed({ "a/one.md": due, "locked/two.md": due, "z/three.md": due });
  const tally = await withRefusal("EROFS", /locked/, () => expire(indexes, makeRun({ now })));
  expect(tally).toMatchObject({ counts: { expired: 2 }, problems: [expect.stringMatching(/locked.*EROFS/)] });
  expect(await expired(indexes)).toBe(1);
});
