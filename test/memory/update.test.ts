import { expect, it } from "vitest";
import { makeMemory } from "../support/verbs.js";

it("keeps the name that a memory has for its key when it changes tier, so that old words do not find it", async () => {
  const { call, found } = makeMemory();
  const { id } = await call("remember", { text: "Porto is home.", subject: "city", tier: "session" });
  expect((await call("update", { id, tier: "working" })).path).toMatch(/remembered\/city-\w{6}\.md$/);
  await call("update", { id, text: "Braga is home." });
  expect(await found("Porto")).toEqual([]);
});
