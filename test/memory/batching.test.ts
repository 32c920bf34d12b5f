import { expect, test } from "vitest";
import { makeMemory } from "../support/verbs.js";

test("memories that arrive together are each answered with their own, in their own scope", async () => {
  const { call } = makeMemory();
  const inputs = Array.from({ length: 40 }, (_, nth) => ({
    text: `Number ${nth % 30}.`,
    externalId: `key-${nth % 30}`,
    user: `user-${nth % 3}`,
  }));
  const replies = await Promise.all(inputs.map((input) => call("remember", input)));
  expect(replies).toMatchObject(inputs);
  expect(new Set(replies.map(({ id }) => id)).size).toBe(30);
});
