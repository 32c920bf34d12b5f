import { z } from "zod";
import {
  graph as around,
  codeOf,
  entityKey,
  type entitySchema,
  facet,
  entities as listEntities,
  mergeEntities,
  metadataOf,
  notesIn,
  perform,
  type Session,
  similarEntities,
} from "../../memory/public.js";
import { countInput, type Place, verb } from "./request.js";
import { idOf } from "./rows.js";
import { ENTITY_KIND, HOT, ofAgent } from "./tiers.js";

type Entity = z.output<typeof entitySchema>;

export interface Node {
  id: string;
  name: string;
  entity_type: string;
  mention_count: number;
  first_seen: string;
  last_seen: string;
}

const MAX_ENTITIES = 200;

/** An event joins the graph when it is consolidated. */
export const graphOf = (outer: Session, place: Place): Session => ofAgent(outer, place, { not: HOT });

/** An entity keeps the type that MemForge gave it before an import, or that a model gave it in a statement. */
export function describer(session: Session): (entity: Entity) => Node {
  const imported = notesIn(session, { kinds: [ENTITY_KIND] }).map(metadataOf);
  const extracted = notesIn(session, { where: facet("field", "entity_types") }, { order: "oldest" });
  const typed = [
    ...extracted.flatMap(({ fields }) => Object.entries(Object(fields.entity_types))),
    ...imported.map(({ name, entity_type }) => [name, entity_type]),
  ];
  const types = new Map(typed.map(([name, type]) => [entityKey(String(name)), type]));
  return ({ key, name, type, mentions, firstSeen, lastSeen }) => ({
    ...{ id: idOf(`entity ${key}`), name, entity_type: String(types.get(key) ?? type) },
    ...{ mention_count: mentions, first_seen: firstSeen, last_seen: lastSeen },
  });
}

export async function entitiesIn(session: Session, limit = MAX_ENTITIES, query?: string): Promise<Node[]> {
  const nodeOf = describer(session);
  const found = await perform(listEntities, session, { query, limit });
  return found.entities.map((entity) => ({ ...nodeOf(entity), memory_ids: entity.notes.map(idOf) }));
}

export const entities = verb(
  "read",
  "List or search the people, systems and other things that memories name.",
  { q: z.string().optional(), type: z.string().optional(), limit: countInput(20, MAX_ENTITIES) },
  async (outer, { q, type, limit, ...place }) => {
    const found = await entitiesIn(graphOf(outer, place), type ? MAX_ENTITIES : limit, q);
    return found.filter(({ entity_type }) => !type || entity_type === type).slice(0, limit);
  },
);

export const graph = verb(
  "read",
  "Get the entities and edges around one entity.",
  { entity: z.string(), depth: countInput(2, 5) },
  async (outer, { entity, depth, ...place }) => {
    const session = graphOf(outer, place);
    const { nodes, edges } = await perform(around, session, { entity, depth, maxNodes: MAX_ENTITIES, maxEdges: 1000 });
    return {
      nodes: nodes.map(describer(session)),
      edges: edges.map(({ from, to, relation, weight }) => ({
        source: from,
        target: to,
        relation_type: relation,
        weight,
      })),
    };
  },
);

export const dedupEntities = verb(
  "write",
  "Merge entities whose names are nearly the same.",
  { threshold: z.number().min(0.3).max(1).default(0.7) },
  async (outer, { threshold, ...place }) => {
    const session = graphOf(outer, place);
    let merged = 0;
    for (const { alias, into } of (await perform(similarEntities, session, { threshold })).pairs) {
      try {
        const { merges } = await perform(mergeEntities, session, { aliases: [alias], into });
        merged += merges.filter(({ changed }) => changed).length;
      } catch (error) {
        // An earlier pair has joined these two the other way round.
        if (codeOf(error) !== "conflict") throw error;
      }
    }
    return { agent_id: place.agent_id, entities_merged: merged, threshold };
  },
);
