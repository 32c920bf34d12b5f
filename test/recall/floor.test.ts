import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { makeHome, ROOT } from "../support/home.js";

// The set is made up, and model-labelled. Most of its questions are paraphrases.
test("the benchmark's figures on the small set stay above their floors", async () => {
  const args = [join(ROOT, "dist/bench/recall.js"), join(import.meta.dirname, "set")];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: makeHome().env });
  const [names = [], , ...rows] = stdout
    .trim()
    .split("\n")
    .map((line) => line.slice(2, -2).split(" | "));
  const figure = (method: string, name: string) => Number(rows.find((row) => row[0] === method)?.[names.indexOf(name)]);

  expect(figure("hybrid", "nDCG@10"), stdout).toBeGreaterThan(0.92);
  expect(figure("hybrid", "nDCG@10")).toBeGreaterThan(figure("plain BM25", "nDCG@10") + 0.3);
  expect(figure("hybrid", "evidence")).toBeGreaterThan(0.95);
  expect(figure("hybrid", "AUROC")).toBeGreaterThan(0.9);
  expect(figure("hybrid", "false alarms")).toBe(0);
});
