import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../answers.js";
import type { Graph } from "../api.js";
import { counted, dateText } from "../format.js";
import { NoteLinks } from "../parts/labels.js";
import { Facts } from "../parts/layout.js";
import { More } from "../parts/more.js";
import { Loaded } from "../parts/states.js";

const FIRST_NOTES = 5;
const PAGE = 50;
const MOST_NOTES = 1000;

interface Props {
  entity: Graph["nodes"][number];
  edges: Graph["edges"];
  /** Of its notes. */
  pages: number;
  hrefFor(name: string): string;
}

/** The middle of the drawing, in words. */
export function EntityCard({ entity, edges, pages, hrefFor }: Props): VNode {
  const { name, type, aliases, mentions, firstSeen, lastSeen } = entity;
  const limit = Math.min(MOST_NOTES, FIRST_NOTES + (pages - 1) * PAGE);
  const named = useAnswer("mentions", { entity: name, limit });
  const ties = edges.filter(({ from, to }) => from === name || to === name);
  const end = (other: string): VNode | string => (other === name ? name : <a href={hrefFor(other)}>{other}</a>);
  return (
    <aside class="related">
      <section>
        <h2 class="statement">{name}</h2>
        <Facts
          of={{
            Type: type,
            "Also called": aliases.join(", "),
            "First seen": dateText(firstSeen),
            "Last seen": dateText(lastSeen),
          }}
        />
      </section>
      <section aria-label="Named in">
        <h2>Named in {counted(mentions, "note")}</h2>
        <Loaded answer={named}>{({ notes }) => <NoteLinks notes={notes} />}</Loaded>
        {limit < Math.min(mentions, MOST_NOTES) && <More />}
      </section>
      {ties.length > 0 && (
        <section>
          <h2>Ties</h2>
          <ul class="ties">
            {ties.map(({ from, relation, to, notes }) => (
              <li key={`${from} ${relation} ${to}`}>
                {end(from)} <i>{relation.replaceAll("_", " ")}</i> {end(to)}
                <Sources ids={notes} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </aside>
  );
}

/** The notes that state a tie. They are not asked for until it is opened. */
function Sources({ ids }: { ids: string[] }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Where it is said</summary>
      {isOpen && ids.map((id) => <Source key={id} id={id} />)}
    </details>
  );
}

function Source({ id }: { id: string }): VNode {
  const { data } = useAnswer("getMemory", { id });
  return <NoteLinks notes={data ? [data] : []} />;
}
