// node dist/bench/secrets.js --shapes FILE   the share of made-up secrets that is masked, and the shapes that leak
// node dist/bench/secrets.js --home FOLDER   what is masked in the transcripts of a folder laid out as a HOME
// node dist/bench/secrets.js --hostile       the time that repetitive text takes, at two sizes
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { redact } from "../notes/redact/redact.js";
import { timeHostile } from "./secrets/hostile.js";
import { listMasked } from "./secrets/masked.js";
import { leaks, samplesOf } from "./secrets/shapes.js";

const VALUES_FOR_EACH_SHAPE = 20;

const { values } = parseArgs({
  options: { shapes: { type: "string" }, home: { type: "string" }, hostile: { type: "boolean" } },
});
if (values.shapes) await measureRecall(values.shapes);
if (values.home) await listMasked(resolve(values.home));
if (values.hostile) await timeHostile();

async function measureRecall(file: string): Promise<void> {
  const samples = samplesOf(readFileSync(file, "utf8"), VALUES_FOR_EACH_SHAPE);
  const leaked = new Map<string, string[]>();
  let masked = 0;
  for (const sample of samples) {
    if (!leaks(sample, (await redact(sample.text)).text)) masked += 1;
    else leaked.set(sample.shape, [...(leaked.get(sample.shape) ?? []), sample.value]);
  }
  for (const [shape, some] of leaked) console.log(`${some.length} leak: ${shape}   ${some.slice(0, 4).join(" ")}`);
  const share = ((100 * masked) / samples.length).toFixed(1);
  console.log(`${masked} of ${samples.length} masked (${share}%), in ${samples.length / VALUES_FOR_EACH_SHAPE} shapes`);
}
