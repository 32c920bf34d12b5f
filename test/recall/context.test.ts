import { join } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { beforeAll, expect, test } from "vitest";
import { OWNER } from "../../access/caller.js";
import { applyChanges } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { perform } from "../../memory/operation.js";
import { getNote } from "../../memory/reading.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { type ContextOptions, context } from "../../recall/context.js";
import { indexed } from "../support/indexes.js";
import { makePipeline } from "../support/pipeline.js";

const sentences = (count: number) =>
  Array.from({ length: count }, (_, nth) => `The kiln was fired for batch ${nth} and it went well.`).join(" ");
let indexes: Indexes;
const pack = (query: string, options: ContextOptions = {}) => context(indexes, query, { mode: "keyword", ...options });

beforeAll(async () => {
  ({ indexes } = await indexed({
    "core-context.md": Array.from({ length: 60 }, (_, nth) => `- c${nth + 1}`).join("\n"),
    "tabs.md": "---\nkind: preference\n---\n# Tabs\n\nIndent with tabs.",
    "pnpm.md": "---\nkind: instruction\nproject: shop\n---\nAlways use pnpm.",
    "glaze.md":
      "---\ncreated: 2026-03-04\n---\n# Pottery\n\n## Glaze\n\nThe glaze needs two coats before it is dry enough.\n\n## Firing\n\nThe glaze melts at cone six.",
    "copy.md": "The glaze needs two coats before it is dry enough!",
    "log.md": sentences(60),
    "wide.md": `窯の記録 kiln 🔥 ${"温度は千二百度でした。".repeat(40)}`,
  }));
});

test("a context is never over its budget, and each source is cited in it", async () => {
  const budget = fc.oneof(
    fc.record({ maxChars: fc.integer({ min: 1, max: 2500 }) }),
    fc.record({ maxTokens: fc.integer({ min: 1, max: 600 }) }),
  );
  const property = fc.asyncProperty(
    fc.constantFrom("", "kiln", "glaze", "温度", "zebra"),
    budget,
    async (query, limit) => {
      const { text, sources } = await pack(query, limit);
      if ("maxChars" in limit) expect(text.length).toBeLessThanOrEqual(limit.maxChars);
      else expect(countTokens(text)).toBeLessThanOrEqual(limit.maxTokens);
      for (const { file, line, date } of sources) expect(text.split(`[${file}:${line} ${date}]`)).toHaveLength(2);
    },
  );
  await fc.assert(property, { numRuns: 60 });
});

test("neighbours are joined under one citation that get accepts, and a repeat is dropped", async () => {
  const { text, sources } = await pack("glaze", { rules: false });
  expect(text.match(/two coats/g)).toHaveLength(1);
  expect(text).toMatch(/^\[memory\/glaze.md:\d+ 2026-03-04\]\n[^[]*## Firing\nThe glaze melts at cone six\./m);
  for (const { file, line } of sources) {
    expect(text).toContain(
      (await perform(getNote, { indexes, caller: OWNER }, { file: `${file}:${line}:1`, lineNumbers: false })).text,
    );
  }
});

test("a passage that does not fit is cut at sentence ends", async () => {
  expect((await pack("kiln batch 31", { rules: false, maxChars: 200 })).text).toMatch(
    /\n…The kiln .*batch 31 .*went well\.…$/,
  );
});

test("core context and the project's rules lead, whatever the query", async () => {
  const { text } = await pack("glaze", { filter: { project: "shop" } });
  expect(text).toMatch(/^\[memory\/core-context.md:1 .*- c40\n- .*two coats/s);
  for (const rule of ["- Indent with tabs. [memory/tabs.md:6", "- Always use pnpm."]) expect(text).toContain(rule);
  expect(text).not.toMatch(/c41|Monday/);
  expect((await pack("glaze", { filter: { project: "other" } })).text).not.toContain("pnpm");
});

test("with nothing relevant it says so, or stays empty if asked to", async () => {
  expect((await pack("zebra crossing in heavy fog, batch", { rules: false })).text).toMatch(
    /^Nothing relevant was found\./,
  );
  expect(await pack("zebra crossing in heavy fog, batch", { rules: false, minConfidence: 0.5 })).toMatchObject({
    text: "",
    sources: [],
  });
});

test("a model's many rules leave the room to what was asked, and one that bears on it is whole", async () => {
  const { indexes: own } = await indexed({ "log.md": sentences(60) });
  const rules = Array.from({ length: 30 }, (_, nth) => {
    const id = `rule-${nth}`;
    const fields = { id, kind: "instruction", source: "stillroom-promote", turn: 1, promoted_from: ["gone"] };
    const content = renderNote(fields, `# Check valve v${nth} first\n\nOpen valve v${nth} slowly, since it sticks.`);
    return { path: join(own.settings.paths.notes, `${id}.md`), note: id, before: null, content };
  });
  await applyChanges(own.settings, rules, { actor: "promote" });
  await own.refresh();
  const packed = async (query: string) => (await context(own, query, { mode: "keyword", maxChars: 2000 })).text;
  const headlinesIn = (text: string) => text.match(/^- Check valve.*\n?/gm).join("");
  expect(headlinesIn(await packed("kiln batch")).length).toBeLessThanOrEqual(200);
  expect(await packed("v17")).toContain("Open valve v17 slowly");
  expect((await packed("")).match(/valve v\d+/g)).toHaveLength(30);
});

test("what an agent tells again in other words is given once, unless a number in it differs", async () => {
  const p = makePipeline();
  const told = [
    "The cause is that the kiln controller keeps its clock on UTC, so night firings start 2 hours early.",
    "Summary: night firings start 2 hours early, since the clock of the kiln controller keeps UTC.",
    "The cause is that the kiln controller keeps its clock on UTC, so night firings start 3 hours early.",
  ];
  for (const text of told) p.session(["have a look", { speaker: "agent", text }]);
  await p.indexes.refresh();
  const { text } = await context(p.indexes, "kiln controller clock", { mode: "keyword" });
  expect(text.match(/\d hours/g).sort()).toEqual(["2 hours", "3 hours"]);
});
