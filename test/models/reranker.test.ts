import { expect, test } from "vitest";
import { openEmbedder } from "../../models/embedder.js";
import { openReranker } from "../../models/reranker.js";
import { DEFAULT_EMBEDDING_MODEL } from "../../notes/settings/models.js";
import { makeHome } from "../support/home.js";

const model = "hf:cross-encoder/ms-marco-MiniLM-L6-v2";

/** The logits of the publisher's checkpoint, run in float32 with segment ids. */
const REFERENCE = {
  "The database is dumped to the NAS every night at two.": -1.3,
  "The database runs on Postgres 16.": -6.19,
  "Backups run nightly.": -9.73,
  "Use pnpm, never npm.": -11.2,
};

test("there is no reranker by default", async () => {
  expect(await openReranker(makeHome().settings)).toBeUndefined();
});

test("an embedding model is refused as a reranker", async () => {
  const { settings } = makeHome({ reranker: { model: DEFAULT_EMBEDDING_MODEL } });
  await expect(openReranker(settings)).rejects.toThrow(/cannot rank/);
});

test.runIf(process.env.CI)("a converted cross-encoder gives its publisher's scores, and takes any text", async () => {
  const reranker = await openReranker(makeHome({ reranker: { model } }).settings);
  const scores = (await reranker?.score("When is the database backed up?", Object.keys(REFERENCE))) ?? [];
  for (const [i, logit] of Object.values(REFERENCE).entries()) {
    expect(Math.abs(Math.log(scores[i] / (1 - scores[i])) - logit)).toBeLessThan(0.2);
  }
  expect(await reranker?.score("why ".repeat(900), ["", "word ".repeat(5000)])).toHaveLength(2);
  await reranker?.close();
  await expect(openEmbedder(makeHome({ embedding: { model } }).settings)).rejects.toThrow(/does not embed/);
});
