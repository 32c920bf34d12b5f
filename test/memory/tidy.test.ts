import fc from "fast-check";
import { expect, it } from "vitest";
import { OWNER } from "../../access/caller.js";
import { perform } from "../../memory/operation.js";
import { criteriaInput, planTidy } from "../../memory/tidy/plan.js";
import { tidy } from "../../memory/tidy/tidy.js";
import { untidy } from "../../memory/tidy/untidy.js";
import { makeMemory } from "../support/verbs.js";

const LONG_AGO = { createdAt: "2020-01-01", importance: 0.1 };

function makeTidy() {
  const memory = makeMemory();
  const session = { indexes: memory.indexes, caller: OWNER };
  return {
    ...memory,
    tidy: (input: object) => perform(tidy, session, input),
    untidy: (id: string) => perform(untidy, session, { id }),
    texts: async () => (await memory.call("listMemories")).memories.map(({ text }: any) => text).sort(),
    entries: async () => (await memory.call("audit", { event: "tidy" })).entries,
  };
}

it("suggests once, and leaves alone what is pinned, states an expiry or no importance, or is another's", async () => {
  const { call, tidy, texts, entries } = makeTidy();
  const items = [
    { text: "Stale", ...LONG_AGO },
    { text: "Pinned", pinned: true, ...LONG_AGO },
    { text: "Kept for ever", expires: "never", ...LONG_AGO },
    { text: "Unweighed", createdAt: "2020-01-01" },
    ...["ada", "grace"].map((user) => ({ text: "Likes tea", importance: 0.5, user })),
  ];
  await call("rememberMany", { items });
  for (const _ of [1, 2])
    expect((await tidy({})).findings).toMatchObject([{ finding: "stale", memory: { text: "Stale" } }]);
  expect(await entries()).toMatchObject([{ details: { outcome: "suggested" } }]);
  expect(JSON.stringify((await entries())[0].details)).not.toContain("Stale");
  expect(await texts()).toHaveLength(6);
  await tidy({ apply: true });
  expect(await texts()).toEqual(["Kept for ever", "Likes tea", "Likes tea", "Pinned", "Unweighed"]);
  expect((await tidy({ apply: true })).findings).toEqual([]);
});

it("puts back what it retired, in any order, and only once", async () => {
  const { call, tidy, untidy, texts, entries } = makeTidy();
  const said = ["We ship each Tuesday noon", "We ship each Friday noon", "We ship each Monday noon", "we ship"];
  const items = [...said.map((text, nth) => ({ text, importance: 0.9 - nth / 10 })), { text: "Stale", ...LONG_AGO }];
  const { memories } = await call("rememberMany", { items });
  await tidy({ apply: true });
  expect(await texts()).toEqual([said.slice(0, 3).join("\n\n")]);
  const applied = (await entries()).reverse();
  for (const { id } of applied) await untidy(id);
  expect(await texts()).toEqual([...said, "Stale"].sort());
  await call("forget", { id: memories[4].id });
  expect((await untidy(applied[0].id)).status).toBe("forgotten");
});

it("never merges into a memory that leaves, or across scopes", () => {
  const memory = fc.record({
    text: fc.subarray(["red", "green", "blue", "ship", "tea", "7"]).map((words) => words.join(" ")),
    user: fc.constantFrom("ada", "grace"),
    importance: fc.constantFrom(0, 0.5, 1),
    createdAt: fc.constantFrom("2020-01-01", "2030-01-01"),
  });
  fc.assert(
    fc.property(fc.array(memory), fc.constantFrom("join", "replace"), (given, duplicates) => {
      const memories: any[] = given.map((one) => ({ ...one, uses: 0, feedback: { up: 0, down: 0 } }));
      const findings = planTidy(memories, criteriaInput.parse({ duplicates }), new Date("2030-01-02"));
      const leaving = findings.filter(({ finding }) => finding !== "spared").map(({ memory }) => memory);
      expect(new Set(leaving).size).toBe(leaving.length);
      for (const { memory, into } of findings.filter(({ into }) => into)) {
        expect(leaving).not.toContain(into);
        expect(into?.user).toBe(memory.user);
      }
    }),
  );
});
