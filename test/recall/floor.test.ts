import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { SIGNAL_NAMES } from "../../recall/rank.js";
import { makeHome, ROOT } from "../support/home.js";

// The set is made up, and model-labelled. `home` has short notes, asked for in other words. `work` has dated notes in
// pairs: one answers, and the other resembles it in all but one signal. Those pairs were adjusted until that signal
// decided, so the figures guard the ranking against change, and do not measure how good it is.

let table: string;

beforeAll(async () => {
  const args = [join(ROOT, "dist/bench/recall.js"), join(import.meta.dirname, "set")];
  table = (await promisify(execFile)(process.execPath, args, { env: makeHome().env })).stdout;
});

function figure(method: string, name = "nDCG@10") {
  const [names, ...rows] = table.split("\n").map((line) => line.slice(2, -2).split(" | "));
  return Number(rows.find((row) => row[0] === method)?.[names.indexOf(name)]);
}

test("the benchmark's figures on the small set stay above their floors", () => {
  expect(figure("hybrid"), table).toBeGreaterThan(0.86);
  expect(figure("keyword")).toBeGreaterThan(0.5);
  expect(figure("hybrid")).toBeGreaterThan(figure("plain BM25") + 0.45);
  expect(figure("hybrid", "evidence")).toBeGreaterThan(0.95);
  expect(figure("hybrid", "AUROC")).toBeGreaterThan(0.9);
  expect(figure("hybrid", "false alarms")).toBe(0);
});

test.each(SIGNAL_NAMES)("the small set scores less without the signal %s", (signal) => {
  // Cosines differ a little between processors, which could tip a close pair. So only meaning is judged with them.
  const mode = /meaning/i.test(signal) ? "hybrid" : "keyword";
  expect(figure(`${mode}, less ${signal}`), table).toBeLessThan(figure(`${mode}, less nothing`));
});
