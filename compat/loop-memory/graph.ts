import { z } from "zod";
import { entityInput, graph, graphSize, queryInput, relate } from "../../memory/public.js";
import { verb } from "../verb.js";
import { count, name, request, within } from "./request.js";
import { EVERYTHING, loopIdOf, memoryWithId, viewOf } from "./view.js";

/** As for an edge that so many notes bear out. */
export const weightOf = (mentions: number): number => mentions / (mentions + 1);

export const addEdge = verb(
  "write",
  request({
    src: entityInput,
    dst: entityInput,
    kind: entityInput.default("relates_to"),
    weight: within(0.5, 0, 1.5),
    evidence_id: name.optional(),
  }),
  async (session, { src, dst, kind, weight, evidence_id }) => {
    const evidence = evidence_id && (memoryWithId(session, evidence_id)?.key ?? evidence_id);
    const edge = await relate.run(session, { from: src, to: dst, relation: kind, weight, evidence });
    return { src: edge.from, dst: edge.to, kind: edge.relation, weight, evidence_id: evidence_id ?? null };
  },
);

export const subgraph = verb(
  "read",
  request({ q: queryInput.optional(), max_nodes: count(32, 200), max_edges: count(64, 1000) }),
  async (session, { q: query, max_nodes: maxNodes, max_edges: maxEdges }) => {
    const { nodes, edges } = query
      ? await graph.run(viewOf(session, EVERYTHING), { query, depth: 1, maxNodes, maxEdges })
      : { nodes: [], edges: [] };
    const keys = new Set(nodes.flatMap(({ notes }) => notes));
    return {
      nodes: nodes.map(({ name, type, mentions }) => ({
        name,
        kind: type,
        weight: weightOf(mentions),
        mention_count: mentions,
      })),
      edges: edges.map(({ from, to, relation, weight }) => ({ src: from, dst: to, kind: relation, weight })),
      memory_ids: [...keys].flatMap((key) => memoryWithId(session, key) ?? []).map(loopIdOf),
      node_count: nodes.length,
      edge_count: edges.length,
    };
  },
);

/** The graph follows the notes by itself, so there is only the counting to do. */
export const rebuildGraph = verb("read", z.unknown(), async (session) => ({
  entity_mentions: (await graphSize.run(viewOf(session, EVERYTHING), {})).mentions,
}));
