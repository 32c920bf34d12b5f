import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { traverse } from "../../indexers/graph/traverse.js";
import { StillroomError } from "../../notes/errors.js";
import { dayInput, limitInput, queryInput, scopeInput } from "../inputs.js";
import { defineOperation } from "../operation.js";
import { dated, datedFields, describeEntity, entityInput, entitySchema, graphFor } from "./described.js";

const edgeSchema = z.object({
  from: z.string().describe("A node's `name`."),
  to: z.string(),
  relation: z.string(),
  stated: z.boolean().describe("A note states it. Otherwise it is derived."),
  weight: z.number().describe("As stated, or n / (n + 1) for an edge that n notes bear out."),
  ...datedFields,
});

export const graph = defineOperation({
  summary:
    "The entities and dated edges around an entity, or around those that a query names. An unknown one gives none.",
  access: "read",
  input: z.object({
    entity: entityInput.optional().describe("The name to start from."),
    query: queryInput.optional().describe("In place of `entity`."),
    depth: limitInput(2, 5).describe("How many edges away to go."),
    maxNodes: limitInput(32, 200).describe("The most entities to return."),
    maxEdges: limitInput(64, 1000).describe("The most edges to return."),
    asOf: dayInput.optional().describe("The graph of the notes that were current on this day."),
    ...scopeInput.shape,
  }),
  output: z.object({
    nodes: z.array(entitySchema.extend({ depth: z.int() })),
    edges: z.array(edgeSchema),
    truncated: z.boolean().describe("A limit left something out."),
  }),
  run(session, input) {
    const { entity, query } = input;
    if ((entity === undefined) === (query === undefined))
      throw new StillroomError("invalid_input", "Give either entity or query.", { field: "entity" });
    const whole = graphFor(narrowed(session, input), input.asOf);
    const named = whole.entity(entity ?? query ?? "");
    const { nodes, edges, truncated } = traverse(whole, named ? [named] : whole.within(query ?? ""), input);
    const nameOf = (key: string): string => nodes.get(key)?.entity.name ?? key;
    return {
      nodes: [...nodes.values()].map((node) => ({ ...describeEntity(whole, node.entity), depth: node.depth })),
      edges: edges.map(({ from, to, relation, weight, notes }) => ({
        from: nameOf(from),
        to: nameOf(to),
        relation,
        stated: weight !== undefined,
        weight: weight ?? notes.length / (notes.length + 1),
        ...dated(whole, notes),
      })),
      truncated,
    };
  },
});
