import { type Force, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { Graph } from "../api.js";
import { labelsOf } from "./labels.js";

export type Placed = Graph["nodes"][number] & { x: number; y: number; radius: number; label: string };

const CHAR_WIDTH = 7.2;
const ROW_HEIGHT = 46;
const MOST_STRETCH = 1.5;

const halfWidthOf = ({ label }: Placed): number => Math.max(16, (label.length * CHAR_WIDTH) / 2 + 6);
const within = (value: number, limit: number): number => Math.max(-limit, Math.min(limit, value));

/** Places the nodes in a box whose middle is 0, 0, with the first node there. The same graph is always placed alike. */
export function layOut({ nodes, edges }: Graph, width: number, height: number): Placed[] {
  const most = Math.max(...nodes.map(({ mentions }) => mentions), 1);
  const labels = labelsOf(nodes.map(({ name }) => name));
  const placed = nodes.map((node, place) => ({
    ...node,
    ...(place === 0 && { fx: 0, fy: 0 }),
    x: Number.NaN,
    y: Number.NaN,
    radius: 5 + 9 * Math.sqrt(node.mentions / most),
    label: labels[place] ?? node.name,
  }));
  const spacing = Math.min(170, 1.05 * Math.sqrt((width * height) / nodes.length));
  const links = forceLink<Placed, { source: string; target: string }>(
    edges.map(({ from, to }) => ({ source: from, target: to })),
  );
  forceSimulation<Placed>(placed)
    .force("links", links.id(({ name }) => name).distance(spacing))
    .force("apart", forceManyBody().strength(-4.5 * spacing))
    .force("across", forceX().strength((0.06 * height) / width))
    .force("down", forceY().strength((0.06 * width) / height))
    .force("labels", keepLegible(placed, width, height))
    .stop()
    .tick(300);
  return stretched(placed, width, height);
}

/** A hub with nothing but spokes settles into a small circle, which this widens to the box. */
function stretched(nodes: Placed[], width: number, height: number): Placed[] {
  const across = Math.min(MOST_STRETCH, ...nodes.map((node) => (width / 2 - halfWidthOf(node) - 8) / Math.abs(node.x)));
  const down = Math.min(MOST_STRETCH, ...nodes.map((node) => (height / 2 - ROW_HEIGHT) / Math.abs(node.y)));
  return nodes.map((node) => ({ ...node, x: node.x * Math.max(1, across), y: node.y * Math.max(1, down) }));
}

/** Labels are wide and low, so a round collision would either waste the room or let them overlap. */
function keepLegible(nodes: Placed[], width: number, height: number): Force<Placed, undefined> {
  return () => {
    for (const [place, one] of nodes.entries()) {
      for (const other of nodes.slice(place + 1)) {
        const across = halfWidthOf(one) + halfWidthOf(other) - Math.abs(one.x - other.x);
        const down = ROW_HEIGHT - Math.abs(one.y - other.y);
        if (across <= 0 || down <= 0) continue;
        const axis = across < down ? "x" : "y";
        const push = (Math.min(across, down) / 2) * (one[axis] < other[axis] ? -1 : 1);
        one[axis] += push;
        other[axis] -= push;
      }
      one.x = within(one.x, width / 2 - halfWidthOf(one));
      one.y = within(one.y, height / 2 - ROW_HEIGHT * 0.8);
    }
  };
}
