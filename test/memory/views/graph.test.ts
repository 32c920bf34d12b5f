import { readFileSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { makeMemory, pluck, token } from "./support.js";

function lab() {
  const m = makeMemory();
  m.note("dns", { created: "2026-01-01", tags: ["network"] }, "# DNS\n\nIt runs on [[atlas]] from `unbound.conf`.");
  m.note("atlas", { created: "2026-01-02", aliases: ["big box"] }, "# Atlas\n\nIt is powered by the [[ups]].");
  m.note("m1", { id: "m1", created: "2026-02-01" }, "Alice manages Atlas and the Big Box.");
  return m;
}

const edgesOf = ({ edges }: any) => edges.map(({ from, relation, to }: any) => `${from} ${relation} ${to}`).sort();

describe("the graph", () => {
  it("derives dated entities and edges, to a depth", async () => {
    const m = lab();
    const near = await m.ask("graph", { entity: "dns", depth: 1 });
    expect(edgesOf(near)).toEqual(["DNS links_to Atlas", "DNS mentions unbound.conf", "DNS tagged network"]);
    expect(near.nodes.find(({ name }: any) => name === "Atlas")).toMatchObject({
      aliases: ["Big Box"],
      mentions: 3,
      notes: ["m1", "memory/atlas.md", "memory/dns.md"],
      firstSeen: new Date("2026-01-01T00:00").toISOString(),
      lastSeen: new Date("2026-02-01T00:00").toISOString(),
    });
    const far = edgesOf(await m.ask("graph", { query: "what about DNS?", depth: 2 }));
    expect(far).toEqual(expect.arrayContaining(["Atlas links_to ups", "Alice appears_with Atlas"]));
    expect(pluck((await m.ask("graph", { entity: "atlas", asOf: "2026-01-15" })).nodes, "name")).not.toContain("Alice");
    expect(await m.ask("graph", { entity: "nobody" })).toEqual({ nodes: [], edges: [], truncated: false });
  });

  it("keeps within its limits, stated edges first", async () => {
    const m = lab();
    await m.ask("relate", { from: "Atlas", to: "Rack 2", relation: "stands_in" });
    const small = await m.ask("graph", { entity: "atlas", depth: 5, maxNodes: 2 });
    expect([edgesOf(small), small.truncated]).toEqual([["Atlas stands_in Rack 2"], true]);
    expect((await m.ask("graph", { entity: "atlas", depth: 5, maxEdges: 3 })).edges).toHaveLength(3);
  });

  it("counts a first word only once another note shows it to be a name", async () => {
    const m = makeMemory();
    m.note("a", { id: "a" }, "Postgres needs more memory.");
    expect((await m.ask("entities")).entities).toEqual([]);
    m.note("b", { id: "b" }, "We moved to Postgres.");
    expect((await m.ask("entities", { query: "gres" })).entities).toMatchObject([{ name: "Postgres", mentions: 2 }]);
  });

  it("keeps a stated edge in one note, which forgetting takes back", async () => {
    const m = makeMemory();
    const edge = { from: "Shop: API", to: "Redis", relation: "depends_on" };
    const { id } = await m.ask("relate", edge);
    expect(await m.ask("relate", edge)).toMatchObject({ id, changed: false });
    await m.ask("relate", { ...edge, weight: 0.9 });
    expect(readFileSync((await m.ask("note", { id })).path, "utf8")).toContain("Shop: API depends on Redis.");
    expect((await m.ask("graph", { entity: "redis" })).edges).toMatchObject([{ ...edge, weight: 0.9, stated: true }]);
    await m.journal("forget", id);
    expect((await m.ask("graph", { entity: "redis" })).nodes).toEqual([]);
    expect((await m.ask("relate", edge)).changed).toBe(true);
    expect(await m.ask("graphSize")).toMatchObject({ statedEdges: 1 });
    await expect(m.ask("relate", { from: "a b", to: "A-B" })).rejects.toMatchObject({ field: "to" });
    await expect(m.as(token({ user: "a" }))("relate", { ...edge, user: "b" })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  it("finds and merges aliases, and is the same after edits as when rebuilt", async () => {
    const m = lab();
    m.note("a", { id: "a", created: "2026-03-01" }, "We run PostgreSQL on Atlas, node Web1.");
    m.note("b", { id: "b", created: "2026-03-02" }, "We tuned PostgreSQL, node Web2.");
    const gone = m.note("c", { id: "c", created: "2026-03-03" }, "Bob likes Postgres and Gone.");
    expect((await m.ask("similarEntities", { threshold: 0.7 })).pairs).toEqual([
      { alias: "Postgres", into: "PostgreSQL", similarity: 0.8 },
    ]);
    const { entity } = await m.ask("mergeEntities", { aliases: ["Postgres"], into: "PostgreSQL" });
    expect(entity).toMatchObject({ name: "PostgreSQL", aliases: ["Postgres"], mentions: 4 });
    expect(edgesOf(await m.ask("graph", { entity: "bob", depth: 1 }))).toContain("Bob appears_with PostgreSQL");
    await expect(m.ask("mergeEntities", { aliases: ["PostgreSQL"], into: "postgres" })).rejects.toMatchObject({
      code: "conflict",
    });
    expect(await m.ask("hints", { query: "is postgres slow in March 2026" })).toMatchObject({
      query: "is postgres slow in March 2026 PostgreSQL",
      related: expect.arrayContaining(["Atlas"]),
      period: { from: "2026-03-01", to: "2026-03-31" },
    });

    rmSync(gone);
    m.note("a", { id: "a", created: "2026-03-01" }, "We run PostgreSQL on Atlas with Carol.");
    const whole = () =>
      Promise.all([m.ask("graph", { entity: "atlas", depth: 5 }), m.ask("entities"), m.ask("graphSize")]);
    const updated = await whole();
    await m.indexes.refresh(undefined, { rebuild: true });
    expect(await whole()).toEqual(updated);
  });
});
