import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { traverse } from "../../indexers/graph/traverse.js";
import { periodIn } from "../../recall/period.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { dayInput, limitInput, namesInput, queryInput, scopeInput } from "../inputs.js";
import { defineOperation } from "../operation.js";
import { describeEntity, entityInput, entitySchema, graphFor } from "./described.js";

const RELATED = 8;
const NOTES_PER_ENTITY = 500;

export const hints = defineOperation({
  summary:
    "Turn what you know of a topic into a better search: the entities it names, their aliases and neighbours, and its period.",
  access: "read",
  input: z.object({
    query: queryInput.optional().describe("What you would search for."),
    keywords: namesInput.default([]).describe("More words on the topic."),
    entities: z.array(entityInput).max(20).default([]).describe("Names that you know it to involve."),
    around: dayInput.optional().describe("Prefer notes from near this day. Default: a date in the query, else now."),
    ...scopeInput.shape,
    limit: limitInput(10, 100),
  }),
  output: z.object({
    query: z.string().describe("For `search` or `recall`: the words given, and every other name of their entities."),
    entities: z.array(entitySchema),
    related: z.array(z.string()).describe("Names to try next."),
    period: z.object({ from: z.string(), to: z.string() }).optional(),
    notes: z.array(labelSchema).describe("Those that mention most of the entities, then the nearest in time."),
  }),
  run(session, input) {
    const graph = graphFor(narrowed(session, input));
    const words = [input.query ?? [], input.keywords, input.entities].flat();
    const found = [
      ...new Set([...input.entities.flatMap((name) => graph.entity(name) ?? []), ...graph.within(words.join(" "))]),
    ];
    const said = words.join(" ").toLowerCase();
    const otherNames = found
      .flatMap(({ name, aliases }) => [name, ...aliases])
      .filter((name) => !said.includes(name.toLowerCase()));
    const { nodes } = traverse(graph, found, { depth: 1, maxNodes: found.length + RELATED, maxEdges: 200 });
    const period = input.around ? { from: input.around, to: input.around } : periodIn(said, new Date())?.period;

    const anchor = period ? (Date.parse(period.from) + Date.parse(period.to)) / 2 : Date.now();
    const distance = (row: number): number => Math.abs(graph.note(row).time - anchor);
    const counts = new Map<number, number>();
    for (const row of found.flatMap(({ notes }) => notes.slice(0, NOTES_PER_ENTITY)))
      counts.set(row, (counts.get(row) ?? 0) + 1);
    const nearest = [...counts].sort((a, b) => b[1] - a[1] || distance(a[0]) - distance(b[0])).slice(0, input.limit);
    return {
      query: [...words, ...otherNames].join(" "),
      entities: found.map((entity) => describeEntity(graph, entity)),
      related: [...nodes.values()].flatMap(({ entity, depth }) => (depth > 0 ? entity.name : [])),
      period: period && { from: period.from, to: period.to },
      notes: nearest.flatMap(([row]) => graph.metadata.byRow(row) ?? []).map(labelOf),
    };
  },
});
