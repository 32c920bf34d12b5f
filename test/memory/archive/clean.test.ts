import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { archive } from "../../../archive/job.js";
import { restoreArchive } from "../../../archive/restore.js";
import { verifyArchive } from "../../../archive/verify.js";
import { checkSecrets } from "../../../cli/doctor/secrets.js";
import { clean } from "../../../memory/archive/clean.js";
import { fingerprint } from "../../../notes/text.js";
import { isIntact, sealed } from "../../../promoters/digest/store.js";
import { makeShare } from "../../archive/support.js";
import { makeRun, snapshot } from "../../support/home.js";
import { makeMemory } from "../views/support.js";

/** No rule knows it until the owner adds a pattern, which stands here for a better release. */
const SECRET = "kilnpass-opal";

test("what a new rule finds is masked in Stillroom's own notes and in every version, and history stays", async () => {
  const { home, indexes, ask, journal } = makeMemory();
  const { settings } = indexes;
  const forgotten = `- Forgotten walrus: ${SECRET}`;
  const head = "---\ntranscript: /t.jsonl\nproject_key: 9f3c1a7be2d04856a1b2c3d4e5f60718\nid: s1\n---\n";
  const digest = home.write(join(settings.paths.digests, "shop/s1.md"), sealed(`${head}${forgotten}\n- Kept line\n`));
  await journal("mute", "s1", { lines: [fingerprint(forgotten)] });
  const { id } = await ask("remember", { text: `First: ${SECRET}`, title: `${SECRET} opens it` });
  const then = new Date();
  await archive(settings, makeRun({ now: then }));
  await ask("update", { id, text: `Second: ${SECRET}` });
  await ask("update", { id, text: "Third." });
  expect(await checkSecrets(settings)).toMatchObject([{ status: "ok" }]);

  settings.redact.patterns = ["kilnpass-\\w+"];
  expect(await checkSecrets(settings)).toMatchObject([{ fix: expect.stringContaining("archive clean") }]);
  const owner = { actor: "owner" };
  expect((await clean(indexes, { confirmed: false }, owner)).notes).toHaveLength(2);
  expect(readFileSync(digest, "utf8")).toContain(SECRET);
  await clean(indexes, { confirmed: true }, owner);

  expect(
    Object.entries(snapshot(home.path))
      .filter(([, text]) => text.includes("kilnpass"))
      .map(([path]) => path),
  ).toEqual([]);
  expect(await checkSecrets(settings)).toMatchObject([{ status: "ok" }]);
  expect(await verifyArchive(settings)).toMatchObject({ damage: [], unlisted: [] });
  expect(isIntact(readFileSync(digest, "utf8"))).toBe(true);
  expect((await ask("search", { query: "walrus", mode: "keyword" })).hits).toEqual([]);
  const to = makeShare();
  await restoreArchive(settings, { to, at: then });
  expect(Object.values(snapshot(join(to, "memory")))).toEqual([expect.stringContaining("First: [redacted:custom]")]);
});

test("a note that a person wrote is named by doctor, and left alone", async () => {
  const { home, indexes } = makeMemory({ redact: { patterns: ["kilnpass-\\w+"] } });
  const path = home.note("mine.md", SECRET);
  expect(await clean(indexes, { confirmed: true }, { actor: "owner" })).toMatchObject({ notes: [], versions: 0 });
  expect(await checkSecrets(indexes.settings)).toMatchObject([{ message: expect.stringContaining(path) }]);
});
