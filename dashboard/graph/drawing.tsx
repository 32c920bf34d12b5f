import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Graph } from "../api.js";
import { counted } from "../format.js";
import { layOut, type Placed } from "./layout.js";

/** Pointing at a node, or tabbing to it, dims all but its neighbours. Choosing it puts it in the middle. */
export function Drawing({ graph, hrefFor }: { graph: Graph; hrefFor(name: string): string }): VNode {
  const canvas = useRef<SVGSVGElement>(null);
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  const [pointed, point] = useState<Placed>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);
  const nodes = useMemo(() => (width > 0 ? layOut(graph, width, height) : []), [graph, width, height]);
  const lit = nodes.find((node) => node === pointed)?.name;
  const litEdges = graph.edges.filter(({ from, to }) => from === lit || to === lit);
  const isDim = (name: string): boolean =>
    lit !== undefined && name !== lit && !litEdges.some(({ from, to }) => from === name || to === name);
  return (
    <figure class="card drawing">
      <svg ref={canvas} viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`} aria-label="Entities">
        {graph.edges.map((edge, place) => {
          const [from, to] = [edge.from, edge.to].map((end) => nodes.find(({ name }) => name === end));
          const rest = from?.depth === to?.depth ? "faint" : undefined;
          const state = lit ? (litEdges.includes(edge) ? "lit" : "dim") : rest;
          const ends = { x1: from?.x, y1: from?.y, x2: to?.x, y2: to?.y };
          return <line key={place} class={state} {...ends} stroke-width={0.5 + 1.5 * edge.weight} />;
        })}
        {nodes.map((node) => (
          <a
            key={node.key}
            href={hrefFor(node.name)}
            class={isDim(node.name) ? "dim" : undefined}
            data-type={node.type}
            data-depth={node.depth}
            onPointerEnter={() => point(node)}
            onPointerLeave={() => point(undefined)}
            onFocus={() => point(node)}
            onBlur={() => point(undefined)}
          >
            <title>{`${node.name}: ${node.type}, in ${counted(node.mentions, "note")}`}</title>
            <circle cx={node.x} cy={node.y} r={node.radius} />
            <text x={node.x} y={node.y + node.radius + 15}>
              {node.label}
            </text>
          </a>
        ))}
      </svg>
      <figcaption>
        {[...new Set(graph.nodes.map(({ type }) => type))].map((type) => (
          <span key={type} class="tier" data-type={type}>
            {type}
          </span>
        ))}
        {graph.truncated && <span class="muted">Only the strongest ties are drawn.</span>}
      </figcaption>
    </figure>
  );
}
