import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../answers.js";
import { call } from "../api.js";
import { Segments } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Heading } from "../parts/layout.js";
import { pagesOf } from "../parts/more.js";
import { Empty, Loaded } from "../parts/states.js";
import { hrefOf, type Params, setParams } from "../route.js";
import { Drawing } from "./drawing.js";
import { EntityCard } from "./entity.js";

const DEPTHS: [string, string][] = [
  ["1", "1 step"],
  ["2", "2 steps"],
];

const isName = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

export function GraphView({ params }: { params: Params }): VNode {
  const [typed, setTyped] = useState("");
  const query = isName(typed) ? typed : undefined;
  const offered = useAnswer("entities", { query, limit: 10 }, { delayMs: query ? 120 : 0 });
  // An agent is named by every session that it ran, so it is no place to start from.
  const suggested = offered.data?.entities.filter(({ type }) => query || type !== "agent") ?? [];
  const entity = params.entity ?? suggested[0]?.name;
  const depth = params.depth === "1" ? "1" : "2";
  const hrefFor = (name: string): string => hrefOf("graph", { entity: name, depth: params.depth });
  // The suggestions on show may be for what was typed a moment ago.
  const open = async (query: string): Promise<void> => {
    const { data } = await call("entities", { query, limit: 10 });
    location.hash = hrefFor(data?.entities[0]?.name ?? query);
  };
  return (
    <>
      <Heading title="Graph" lead="The people, projects, files and other things that notes name, and what ties them.">
        <Segments label="Depth" options={DEPTHS} value={depth} onChoose={(depth) => setParams({ depth })} />
      </Heading>
      <div class="entity-picker">
        <label class="search-box">
          <Icon name="search" />
          <input
            type="search"
            aria-label="Find an entity"
            placeholder="Find an entity"
            maxLength={120}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={({ key, isComposing, currentTarget: { value } }) => {
              if (key === "Enter" && !isComposing && isName(value)) void open(value);
            }}
          />
        </label>
        <div class="chips">
          {suggested.map(({ key, name, mentions }) => (
            <a key={key} class={name === entity ? "chip chosen" : "chip"} href={hrefFor(name)}>
              {name} <small>{mentions.toLocaleString()}</small>
            </a>
          ))}
        </div>
      </div>
      {entity ? (
        <Around entity={entity} depth={Number(depth)} pages={pagesOf(params)} hrefFor={hrefFor} />
      ) : (
        <Loaded answer={offered}>
          {() => (
            <Empty icon="graph" title={query ? "No entity has such a name" : "Nothing to draw yet"}>
              The graph grows from the links, tags and names in your notes.
            </Empty>
          )}
        </Loaded>
      )}
    </>
  );
}

function Around(props: { entity: string; depth: number; pages: number; hrefFor(name: string): string }): VNode {
  const { entity, depth, pages, hrefFor } = props;
  const maxNodes = matchMedia("(width < 48rem)").matches ? 12 : 28;
  return (
    <Loaded answer={useAnswer("graph", { entity, depth, maxNodes, maxEdges: 2 * maxNodes })}>
      {(graph) =>
        graph.nodes[0] ? (
          <div class="graph">
            <Drawing graph={graph} hrefFor={hrefFor} />
            <EntityCard
              key={graph.nodes[0].key}
              pages={pages}
              entity={graph.nodes[0]}
              edges={graph.edges}
              hrefFor={hrefFor}
            />
          </div>
        ) : (
          <Empty icon="graph" title={`No note names “${entity}”`} />
        )
      }
    </Loaded>
  );
}
