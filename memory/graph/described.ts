import { z } from "zod";
import { visibleTo } from "../../access/caller.js";
import { type Entity, Graph } from "../../indexers/graph/graph.js";
import { ENTITY_TYPES, MAX_NAME_CHARS } from "../../indexers/graph/names.js";
import { keysOfRows } from "../../indexers/metadata/queries.js";
import type { Session } from "../operation.js";

export const entityInput = z
  .string()
  .max(MAX_NAME_CHARS)
  .trim()
  .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]*$/u, "it may not hold control characters")
  .regex(/[\p{L}\p{N}]/u, "give a name with a letter or digit in it");

export const typeSchema = z.enum(ENTITY_TYPES).exclude(["opener"]);

const NOTES_NAMED = 10;

export const datedFields = {
  firstSeen: z.string(),
  lastSeen: z.string(),
  notes: z.array(z.string()).describe(`The ids of its ${NOTES_NAMED} newest notes.`),
};

export const entitySchema = z.object({
  key: z.string().describe("The same for every spelling of its name."),
  name: z.string(),
  type: typeSchema,
  aliases: z.array(z.string()),
  mentions: z.int().describe("How many notes mention it."),
  ...datedFields,
});

/** The graph of what the caller may see, now or as it stood on a day. */
export function graphFor({ indexes, caller }: Session, asOf?: string): Graph {
  return new Graph(indexes.metadata, visibleTo(caller, { asOf }));
}

export function describeEntity(graph: Graph, { notes, ...entity }: Entity): z.output<typeof entitySchema> {
  return { ...entity, mentions: notes.length, ...dated(graph, notes) };
}

/** Give it rows newest first. */
export function dated(graph: Graph, rows: readonly number[]): { firstSeen: string; lastSeen: string; notes: string[] } {
  const timeOf = (row = 0): string => new Date(graph.note(row).time).toISOString();
  const notes = keysOfRows(graph.metadata, rows.slice(0, NOTES_NAMED));
  return { firstSeen: timeOf(rows.at(-1)), lastSeen: timeOf(rows[0]), notes };
}
