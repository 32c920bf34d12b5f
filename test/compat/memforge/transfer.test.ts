import { expect, test } from "vitest";
import { toolsOf } from "../../support/dialects.js";
import { expectFields, forge } from "./forge.js";

const { agent, home } = await forge();

const LINES = [
  {
    type: "memory",
    content: "We asked Marta about Kestrel.",
    summary: null,
    importance: 0.7,
    consolidated_at: "2025-03-01T10:00:00.000Z",
  },
  { type: "entity", name: "Marta", entity_type: "person", mention_count: 3 },
  { type: "relationship", source: "Marta", target: "Kestrel", relation_type: "owns", weight: 2 },
  { type: "procedure", condition: "a deploy fails", action: "roll it back", confidence: 0.8, active: true },
  { type: "reflection", content: "Deploys are risky.", key_insights: ["Go slowly."], reflection_level: 1 },
].map((line) => JSON.stringify(line));

test("`lines` load into the hot tier, and raw lines into the warm", async () => {
  const bot = agent("posted");
  expect(await bot.post("import", { lines: [...LINES, "{", '{"content":"No type."}'] })).toEqual({
    imported: 3,
    errors: 1,
  });
  expect(await bot.get("stats")).toMatchObject({ hot_count: 1, warm_count: 0 });
  const raw = agent("raw");
  expect(await raw.post("import", `${LINES[0]}\r\n{"content":"No type."}\n`)).toEqual({ imported: 2, errors: 0 });
  expect(await raw.found("q=kestrel")).toHaveLength(1);
});

test("`stillroom import` loads an export once, and the graph, procedures and export show it", async () => {
  const file = home.write("export.jsonl", `\uFEFF${LINES.join("\r\n")}\r\n`);
  const load = async () => JSON.parse((await home.cli("import", file, "--agent", "moved", "--json")).stdout);
  expect(await load()).toMatchObject({ imported: 5, errors: [] });
  expect(await load()).toMatchObject({ imported: 0, unchanged: 5 });

  const bot = agent("moved");
  const [marta, ...others] = await bot.get("entities?type=person");
  expectFields(marta, "id name entity_type mention_count first_seen last_seen memory_ids");
  expect([marta.name, others]).toEqual(["Marta", []]);
  const { nodes, edges } = await bot.get("graph?entity=marta");
  expectFields(nodes[0], "id name entity_type mention_count first_seen last_seen");
  expect(edges).toContainEqual({ source: "Marta", target: "Kestrel", relation_type: "owns", weight: 2 });
  expect(await bot.post("hints", { keywords: ["plans"], entities: ["Marta"] })).toMatchObject({
    related: expect.arrayContaining(["Kestrel"]),
  });

  const rule = { condition: "a deploy fails", action: "roll it back", confidence: 0.8 };
  const [procedure] = await bot.get("procedures?q=ROLL");
  expectFields(procedure, "id agent_id source_reflection_id access_count last_accessed active metadata created_at");
  expect(procedure).toMatchObject(rule);
  const recalled = await bot.post("active-recall", { context: "about to deploy Kestrel" });
  expect(recalled.procedures).toEqual([rule]);
  expect(recalled.memories[0]).toEqual({
    id: expect.any(String),
    content: expect.any(String),
    relevance: expect.stringMatching(/^(high|medium|low)$/),
  });

  const exported = await bot.raw("GET", "export");
  expect(exported.headers.get("content-type")).toBe("application/x-ndjson");
  const lines = exported.body
    .trim()
    .split("\n")
    .map((line: string) => JSON.parse(line));
  expectFields(lines[0], "type content summary metadata importance confidence consolidated_at");
  expect(lines[0]).toMatchObject({ importance: 0.7, consolidated_at: "2025-03-01T10:00:00.000Z" });
  expect(lines).toEqual(expect.arrayContaining([JSON.parse(LINES[2] ?? ""), JSON.parse(LINES[3] ?? "")]));
});

test("names that are nearly the same are merged once", async () => {
  const bot = agent("spelling");
  await bot.learn("We run Kubernetes here.", "We like Kubernetes a lot.", "We upgraded Kubernetis today.");
  expect(await bot.post("dedup-entities")).toEqual({ agent_id: "spelling", entities_merged: 1, threshold: 0.7 });
  expect(await bot.post("dedup-entities")).toMatchObject({ entities_merged: 0 });
  expect(await bot.get("stats")).toMatchObject({ warm_count: 3 });
});

test("the tools return a route's data as JSON, in the namespace that the environment names", async () => {
  const { client, call } = await toolsOf("memforge", home, { MEMFORGE_NAMESPACE: "tools" });
  const { tools } = await client.listTools();
  expect(tools.filter(({ name }) => name.startsWith("memforge_"))).toHaveLength(31);
  const data = async (name: string, input: object = {}) =>
    JSON.parse((await call(`memforge_${name}`, { agent_id: "mcp", ...input })).text);
  const { id } = await data("add", { content: "Herons wade." });
  expect(await data("consolidate")).toMatchObject({ warm_rows_created: 1 });
  expect(await data("certainty", { q: "herons", mode: "keyword", epistemic: "all" })).toMatchObject([{ id }]);
  expect(await data("feedback", { retrieval_ids: [Number(id)], outcome: "positive" })).toMatchObject({ updated: 1 });
  expect(await agent("mcp").found("q=herons&namespace=tools")).toEqual([id]);
  expect((await call("memforge_stats", { agent_id: "nobody" })).isError).toBe(true);
});
