import { rmSync, utimesSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { mayRead } from "../../../access/caller.js";
import { archive } from "../../../archive/job.js";
import { recordGap } from "../../../memory/health/gaps.js";
import { VIEWS } from "../../../memory/views.js";
import { type Scope, scopeFields } from "../../../notes/scope.js";
import { makeRun } from "../../support/home.js";
import { makeMemory, token } from "./support.js";

const scopes = fc.record(
  { user: fc.constantFrom("ana", "bob"), agent: fc.constant("bot"), project: fc.constantFrom("kiln", "shop") },
  { requiredKeys: [], noNullPrototype: true },
);

/** A memory in which each of these scopes has notes, an alias, a conflict, a deleted note and an unanswered question. */
async function world(owners: [number, Scope][]) {
  const m = makeMemory();
  const deleted: string[] = [];
  for (const [n, scope] of owners) {
    const note = (name: string, fields: object, text: string) => {
      const path = m.note(`${name}${n}`, { id: `${name}${n}`, ...scopeFields(scope), ...fields }, text);
      utimesSync(path, 1e9, 1e9);
      return path;
    };
    const [early, late] = [`2026-01-0${n + 1}`, `2026-02-0${n + 1}`];
    note("fact", { kind: "fact", created: early, tags: [`t${n}`] }, `We keep Atlas beside Rack${n}. See [[fact0]].`);
    note("rule", { kind: "instruction", created: early }, "Always deploy on Fridays.");
    note("anti", { kind: "procedure", created: late }, "Never deploy on Fridays.");
    note("alias", { created: late, edges: [{ from: `Rack${n}`, relation: "same_as", to: "Atlass" }] }, "Merged.");
    note("event", { tier: "session", created: late }, `I prefer Tea${n} over coffee.`);
    deleted.push(note("gone", { created: early }, `The boiler is number ${n}.`));
    await m.journal("use", `fact${n}`, { id: `entry${n}`, time: early, scope, run: `run${n}` });
    await recordGap({ indexes: m.indexes, caller: token(scope) }, `where is ${n}`);
  }
  await archive(m.indexes.settings, makeRun());
  for (const path of deleted) rmSync(path);
  await archive(m.indexes.settings, makeRun());
  return m;
}

const QUESTIONS: [keyof typeof VIEWS, object][] = [
  ...Object.entries(VIEWS).flatMap(([name, { access, input }]): any =>
    access === "read" && input.safeParse({}).success ? [[name, {}]] : [],
  ),
  ["graph", { entity: "atlas", depth: 3 }],
  ["entities", { query: "a" }],
  ["hints", { query: "Atlas and Rack1" }],
  ...[0, 1, 2].flatMap((n): any => [
    ["note", { id: `fact${n}` }],
    ["difference", { id: `gone${n}` }],
    ["audit", { cursor: `entry${n}` }],
    ["audit", { run: `run${n}` }],
    ["revert", { id: `entry${n}` }],
  ]),
  ["searchArchived", { query: "boiler" }],
];

it("answers a token the same, whether or not there are notes outside its scope", { timeout: 240_000 }, async () => {
  const property = fc.asyncProperty(fc.tuple(scopes, scopes, scopes), fc.boolean(), async (owners, seesUnscoped) => {
    const caller = token(owners[0], { seesUnscoped });
    const all = [...owners.entries()];
    const worlds = [await world(all), await world(all.filter(([, scope]) => mayRead(caller, scope)))];
    for (const [name, input] of QUESTIONS) {
      const answers = worlds.map(async (m) => {
        const answer = await m
          .as(caller)(name, input)
          .catch(({ code, message }) => ({ code, message }));
        return JSON.stringify(answer, null, 1)
          .replaceAll(m.home.path, "~")
          .replace(/"lastAsked": ".*"/g, "");
      });
      const [whole, own] = await Promise.all(answers);
      expect(whole, name).toBe(own);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: process.env.CI ? 12 : 2, endOnFailure: true });
});
