import { expect, it } from "vitest";
import { OWNER } from "../../access/caller.js";
import { readGaps, recordGap } from "../../memory/health/gaps.js";
import { makePipeline } from "../support/pipeline.js";

it("keeps no unanswered question whose scope holds a secret", async () => {
  const { indexes } = makePipeline();
  await recordGap({ indexes, caller: { ...OWNER, scope: { user: `ghp_${"a1B2c3D4e5F6".repeat(3)}` } } }, "Who?");
  await recordGap({ indexes, caller: { ...OWNER, scope: { user: "ana" } } }, "Where?");
  expect(await readGaps(indexes.settings.paths, "", () => true)).toMatchObject([{ query: "Where?" }]);
});
