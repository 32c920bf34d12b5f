import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withIndexes } from "../../../indexers/indexes.js";
import { embedBacklog } from "../../../indexers/semantic/backlog.js";
import type { Embedder, Progress } from "../../../models/embedder.js";
import { type Home, makeHome } from "../../support/home.js";

/** Sixty passages, which take several steps. */
const long = (word: string) =>
  Array.from({ length: 60 }, (_, nth) => `## Part ${nth}\n\n${`The ${word} is number ${nth}. `.repeat(25)}`).join(
    "\n\n",
  );

async function embedAll(home: Home) {
  const texts: string[] = [];
  const progress: Progress[] = [];
  const embedder = {
    async embedPassages(given: string[]) {
      texts.push(...given);
      return given.map(() => Float32Array.of(1, 0));
    },
  } as unknown as Embedder;
  await withIndexes(home.settings, async (indexes) => {
    await indexes.refresh();
    await embedBacklog(indexes.semantic.store, async () => embedder, { onProgress: (one) => progress.push(one) });
  });
  return { texts, progress };
}

test("lessons are embedded first, then sessions by when they took place", async () => {
  const home = makeHome();
  utimesSync(home.note("lesson.md", long("lesson")), new Date("2020-01-01"), new Date("2020-01-01"));
  for (const [word, day] of Object.entries({ recent: "2024-06-01", old: "2021-06-01" }))
    home.write(join(home.settings.paths.digests, `${word}.md`), `---\ncreated: ${day}\n---\n${long(word)}`);
  const { texts } = await embedAll(home);
  const order = new Set(texts.map((text) => /The (\w+) is/.exec(text)?.[1]));
  expect([...order]).toEqual(["lesson", "recent", "old"]);
});

test("progress moves with every step, also within one note", async () => {
  const home = makeHome();
  home.note("book.md", long("kiln"));
  const { texts, progress } = await embedAll(home);
  expect(progress.map(({ done }) => done)).toEqual([24, 48, texts.length]);
  expect(progress.at(-1)?.total).toBe(texts.length);
});
