import { type Mention, SAME_AS } from "./derive.js";
import type { Entity, Graph } from "./graph.js";

export interface Edge {
  from: string;
  to: string;
  relation: string;
  /** Set when a note states the edge: the weight that the newest gives. */
  weight?: number;
  /** The rows of the notes that bear it out, newest first. */
  notes: number[];
}

export interface Limits {
  depth: number;
  maxNodes: number;
  maxEdges: number;
}

export interface Subgraph {
  /** Each entity with its distance from the start, by key. */
  nodes: Map<string, { entity: Entity; depth: number }>;
  edges: Edge[];
  /** A limit left something out. */
  truncated: boolean;
}

/** An entity's derived edges come from this many of its newest notes, so that a tag on every note costs no more. */
const NOTES_PER_ENTITY = 100;

const idOf = ({ from, relation, to }: Omit<Edge, "notes">): string => JSON.stringify([from, relation, to]);

/** Breadth first. Where the limits bind, stated edges come first, then those that most notes bear out. */
export function traverse(graph: Graph, starts: readonly Entity[], { depth, maxNodes, maxEdges }: Limits): Subgraph {
  let frontier = starts.slice(0, maxNodes);
  const nodes = new Map(frontier.map((entity) => [entity.key, { entity, depth: 0 }]));
  const edges = new Map<string, Edge>();
  let truncated = starts.length > maxNodes;
  for (let step = 1; step <= depth && !truncated; step++) {
    const candidates = frontier.flatMap((entity) => edgesOf(graph, entity)).sort(strongestFirst);
    frontier = [];
    for (const edge of candidates) {
      if (edges.has(idOf(edge))) continue;
      const unseen = [edge.from, edge.to].find((key) => !nodes.has(key));
      if (edges.size >= maxEdges || (unseen && nodes.size >= maxNodes)) {
        truncated ||= !unseen || graph.entity(unseen) !== undefined;
        continue;
      }
      const entity = unseen && graph.entity(unseen);
      if (entity) {
        nodes.set(entity.key, { entity, depth: step });
        frontier.push(entity);
      }
      if (entity || !unseen) edges.set(idOf(edge), edge);
    }
  }
  return { nodes, edges: [...edges.values()], truncated };
}

function strongestFirst(a: Edge, b: Edge): number {
  const isLoose = (edge: Edge): number => Number(edge.relation === "appears_with");
  return (
    (b.weight ?? -1) - (a.weight ?? -1) ||
    b.notes.length - a.notes.length ||
    isLoose(a) - isLoose(b) ||
    (idOf(a) < idOf(b) ? -1 : 1)
  );
}

function edgesOf(graph: Graph, entity: Entity): Edge[] {
  const edges = new Map<string, Edge>();
  const add = (edge: Omit<Edge, "notes">, note: number): void => {
    if (edge.from === edge.to) return;
    const known = edges.get(idOf(edge)) ?? { ...edge, notes: [] };
    edges.set(idOf(edge), known);
    if (!known.notes.includes(note)) known.notes.push(note);
  };
  const stated = new Set<string>();
  for (const { source, target, relation, weight, note } of graph
    .spellings(entity.key)
    .flatMap((key) => graph.stated(key))) {
    const [from, to] = [graph.canonical(source), graph.canonical(target)];
    if (relation !== SAME_AS) add({ from, to, relation, weight }, note);
    stated.add(`${note} ${from}`).add(`${note} ${to}`);
  }
  for (const row of entity.notes.slice(0, NOTES_PER_ENTITY)) {
    const mentions = graph.note(row).mentions.map(([key, ...rest]): Mention => [graph.canonical(key), ...rest]);
    const own = mentions.find(([key]) => key === entity.key);
    for (const other of mentions) if (own && !stated.has(`${row} ${other[0]}`)) add(edgeBetween(own, other), row);
  }
  return [...edges.values()];
}

/** A note's subject links to, is tagged with or mentions the rest, which merely appear together. */
function edgeBetween(one: Mention, other: Mention): Omit<Edge, "notes"> {
  const isForward = one[3] === "is" || (other[3] !== "is" && one[0] < other[0]);
  const [from, to] = isForward ? [one, other] : [other, one];
  return { from: from[0], to: to[0], relation: from[3] === "is" ? to[3] : "appears_with" };
}
