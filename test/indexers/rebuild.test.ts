import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Indexes, withIndexes } from "../../indexers/indexes.js";
import { search } from "../../recall/search.js";
import { BIN, makeHome } from "../support/home.js";
import { found, indexed } from "../support/indexes.js";

const WORDS = ["walrus", "kiln", "quince", "lantern"];
const name = fc.constantFrom("a.md", "b.md", "c.md", "sub/a.md", "sub/d.md");
const text = fc.record({
  words: fc.array(fc.constantFrom(...WORDS)),
  older: fc.option(name),
  tag: fc.constantFrom("x", "y"),
  link: name,
});
const edit = fc.oneof(
  fc.record({ write: name, text }),
  fc.record({ write: name, text }),
  fc.record({ remove: name }),
  fc.record({ from: name, to: name }),
);

async function answersOf(indexes: Indexes) {
  const { metadata } = indexes;
  const notes = metadata.list({ includeSuperseded: true }).map(({ row, indexedAt, supersededBy, ...note }) => ({
    ...note,
    supersededBy: supersededBy && metadata.byRow(supersededBy)?.path,
    facets: metadata.facetsOf(row).sort(),
    links: metadata
      .targets(row, "links")
      .map(({ path }) => path)
      .sort(),
  }));
  return { notes, searches: await Promise.all(WORDS.map((word) => search(indexes, word, { mode: "keyword" }))) };
}

test("any sequence of edits leaves the indexes equal to a rebuild", async () => {
  const property = fc.asyncProperty(fc.array(edit, { minLength: 4, maxLength: 14 }), async (edits) => {
    const home = makeHome();
    const { settings } = home;
    const at = (file: string) => join(settings.paths.notes, file);
    home.note("sub/keep.md", "kiln");
    const updated = await withIndexes(settings, async (indexes) => {
      await indexes.refresh();
      for (const step of edits) {
        if ("write" in step) {
          const { words, older, tag, link } = step.text;
          home.note(step.write, `---\ntags: ${tag}\nsupersedes: ${older}\n---\n${words.join(" ")} [[${link}]]`);
        } else if ("remove" in step) rmSync(at(step.remove), { force: true });
        else if (existsSync(at(step.from))) renameSync(at(step.from), at(step.to));
        await indexes.refresh(
          Object.values(step)
            .filter((value) => typeof value === "string")
            .map(at),
        );
        await found(indexes, "kiln");
      }
      return answersOf(indexes);
    });
    rmSync(settings.paths.index, { recursive: true });
    expect(await withIndexes(settings, (indexes) => indexes.refresh().then(() => answersOf(indexes)))).toEqual(updated);
  });
  await fc.assert(property, { numRuns: process.env.CI ? 40 : 10 });
});

test("an index that is deleted under a running process is made again", async () => {
  const { home, indexes } = await indexed({ "a.md": "walrus" });
  rmSync(home.settings.paths.index, { recursive: true });
  await indexes.guarded(() => indexes.refresh());
  expect(await found(indexes, "walrus")).toEqual(["a.md"]);
  expect(existsSync(indexes.metadata.db.path)).toBe(true);
});

test.each([
  ["metadata", 0],
  ["metadata", 8192],
  ["fulltext", 8192],
  ["semantic", 4096],
])("a %s index that is corrupt from byte %i is set aside and rebuilt", async (kind, from) => {
  const home = makeHome();
  home.note("a.md", "walrus");
  const { settings } = home;
  await withIndexes(settings, (indexes) => indexes.refresh());
  const path = join(
    settings.paths.index,
    readdirSync(settings.paths.index).find((file) => file.startsWith(kind)) ?? "",
  );
  const descriptor = openSync(path, "r+");
  writeSync(descriptor, Buffer.alloc(statSync(path).size - from, 0xa5), { position: from });
  closeSync(descriptor);
  expect(
    await withIndexes(settings, (indexes) =>
      indexes.refresh().then(() => found(indexes, "walrus", { mode: "hybrid" })),
    ),
  ).toEqual(["a.md"]);
  expect(existsSync(`${path}.corrupt`)).toBe(true);
});

test("an index of another version is replaced", async () => {
  const home = makeHome();
  const old = home.write(join(home.settings.paths.index, "metadata-0.sqlite"), "");
  writeFileSync(old, "whatever it held");
  await withIndexes(home.settings, (indexes) => indexes.refresh());
  expect(existsSync(old)).toBe(false);
});

test("eight processes open a new index together while a rebuild is killed, and all answer", async () => {
  const home = makeHome();
  for (let nth = 0; nth < 300; nth++) home.note(`${nth}.md`, `walrus number${nth}`);
  const rebuild = spawn(process.execPath, [BIN, "index", "--rebuild", "--no-embed"], { env: home.env });
  const exited = once(rebuild, "exit");
  const searches = Promise.all(
    Array.from({ length: 7 }, () => home.cli("search", "number7", "--mode", "keyword", "--json")),
  );
  await expect.poll(() => existsSync(home.settings.paths.index), { interval: 5, timeout: 30_000 }).toBe(true);
  rebuild.kill("SIGKILL");
  await exited;
  for (const { code, stdout, stderr } of await searches)
    expect([code, JSON.parse(stdout).hits[0].file], stderr).toEqual([0, "memory/7.md"]);
});
