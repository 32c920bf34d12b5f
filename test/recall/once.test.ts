import { expect, test } from "vitest";
import { saidOnce } from "../../recall/once.js";
import { NOTHING_RELEVANT, search } from "../../recall/search.js";
import { indexed } from "../support/indexes.js";
import { makePipeline } from "../support/pipeline.js";

test("a lesson stands for the digest line that it came from, and not for the digest's other lines", async () => {
  const m = makePipeline();
  m.session(["From now on, always run the linter before you commit.", "Why does the kiln timer drift?"]);
  await m.promote();
  const hits = async (query: string) => (await search(m.indexes, query, { mode: "keyword" })).hits;
  const found = await hits("linter before commit");
  expect(found.map(({ tier }) => tier)).toEqual(["working"]);
  expect(saidOnce(found[0].text).match(/linter/g)).toHaveLength(1);
  expect((await hits("kiln timer drift linter")).map(({ tier }) => tier)).toContain("session");
});

test("in a small memory, one word that no note has does not make a hit irrelevant, and two do", async () => {
  const { indexes } = await indexed({ "a.md": "Invoices go out on Fridays", "b.md": "The kiln is electric" });
  const notices = async (query: string) => (await search(indexes, query, { mode: "keyword" })).notices;
  expect(await notices("invoice day")).toEqual([]);
  expect(await notices("invoice printer driver")).toEqual([NOTHING_RELEVANT]);
});
