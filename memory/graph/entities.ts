import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { entitiesOf, type Graph } from "../../indexers/graph/graph.js";
import { lookalikes } from "../../indexers/graph/lookalikes.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { limitInput, scopeInput } from "../inputs.js";
import { defineOperation } from "../operation.js";
import { describeEntity, entityInput, entitySchema, graphFor, typeSchema } from "./described.js";

const RECENT_NOTES = 2000;
/** Every pair is compared. */
const NAMES_COMPARED = 1000;

function recentKeys(graph: Graph): string[] {
  return graph.keysIn(graph.newest(RECENT_NOTES));
}

export const entities = defineOperation({
  summary: "List or search the people, projects, files and other things that notes name, the most mentioned first.",
  access: "read",
  input: z.object({
    query: entityInput.optional().describe(`Part of a name. With none, those in the ${RECENT_NOTES} newest notes.`),
    type: typeSchema.optional().describe("Only entities of this type."),
    ...scopeInput.shape,
    limit: limitInput(20, 200),
  }),
  output: z.object({ entities: z.array(entitySchema) }),
  run(session, input) {
    const { query, type, limit } = input;
    const graph = graphFor(narrowed(session, input));
    const exact = query === undefined ? undefined : graph.entity(query);
    const keys = query === undefined ? recentKeys(graph) : [query, ...graph.keysLike(query)];
    const found = entitiesOf(graph, keys, limit, type);
    found.sort((a, b) => Number(b === exact) - Number(a === exact) || b.notes.length - a.notes.length);
    return { entities: found.map((entity) => describeEntity(graph, entity)) };
  },
});

export const mentions = defineOperation({
  summary: "List the notes that name an entity, newest first.",
  access: "read",
  input: z.object({
    entity: entityInput.describe("Its name, or an alias."),
    ...scopeInput.shape,
    limit: limitInput(50, 1000),
  }),
  output: z.object({ notes: z.array(labelSchema), total: z.int() }),
  run(session, input) {
    const graph = graphFor(narrowed(session, input));
    const rows = graph.entity(input.entity)?.notes ?? [];
    const notes = rows.slice(0, input.limit).flatMap((row) => graph.metadata.byRow(row) ?? []);
    return { notes: notes.map(labelOf), total: rows.length };
  },
});

export const similarEntities = defineOperation({
  summary: "Find names that are probably one thing spelt two ways. `mergeEntities` joins them.",
  access: "read",
  input: z.object({
    threshold: z.number().min(0.3).max(1).default(0.8).describe("The share of their letters that must agree."),
    ...scopeInput.shape,
    limit: limitInput(50, 500),
  }),
  output: z.object({
    pairs: z.array(
      z.object({ alias: z.string().describe("The less mentioned."), into: z.string(), similarity: z.number() }),
    ),
  }),
  run(session, input) {
    const graph = graphFor(narrowed(session, input));
    const keys = new Set(
      recentKeys(graph)
        .slice(0, NAMES_COMPARED)
        .map((key) => graph.canonical(key)),
    );
    const pairs = lookalikes([...keys], input.threshold)
      .slice(0, input.limit)
      .flatMap(({ alias, of, similarity }) => {
        const [lesser, greater] = [graph.entity(alias), graph.entity(of)];
        return lesser && greater ? { alias: lesser.name, into: greater.name, similarity } : [];
      });
    return { pairs };
  },
});

export const graphSize = defineOperation({
  summary: "Count the graph's names, mentions and stated edges. It reads the whole graph.",
  access: "read",
  input: scopeInput,
  output: z.object({ names: z.int().describe("Aliases count apart."), mentions: z.int(), statedEdges: z.int() }),
  run: (session, input) => graphFor(narrowed(session, input)).size(),
});
