import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Graph } from "../api.js";
import { counted, dateText } from "../format.js";
import { NoteLinks } from "../parts/labels.js";
import { Facts } from "../parts/layout.js";
import { hrefOf } from "../route.js";

const NOTES_SHOWN = 5;
const TIES_SHOWN = 10;

interface Props {
  entity: Graph["nodes"][number];
  edges: Graph["edges"];
  hrefFor(name: string): string;
}

/** The middle of the drawing, in words. */
export function EntityCard({ entity, edges, hrefFor }: Props): VNode {
  const { name, type, aliases, mentions, firstSeen, lastSeen, notes } = entity;
  const ties = edges.filter(({ from, to }) => from === name || to === name).slice(0, TIES_SHOWN);
  const end = (other: string): VNode | string => (other === name ? name : <a href={hrefFor(other)}>{other}</a>);
  return (
    <aside class="related">
      <section>
        <h2 class="statement">{name}</h2>
        <Facts
          of={{
            Type: type,
            "Also called": aliases.join(", "),
            "Named in": <a href={hrefOf("search", { q: name })}>{counted(mentions, "note")}</a>,
            "First seen": dateText(firstSeen),
            "Last seen": dateText(lastSeen),
          }}
        />
      </section>
      <section>
        <h2>Newest notes</h2>
        {notes.slice(0, NOTES_SHOWN).map((id) => (
          <NamedNote key={id} id={id} />
        ))}
      </section>
      {ties.length > 0 && (
        <section>
          <h2>Ties</h2>
          <ul class="ties">
            {ties.map(({ from, relation, to }) => (
              <li key={`${from} ${relation} ${to}`}>
                {end(from)} <i>{relation.replaceAll("_", " ")}</i> {end(to)}
              </li>
            ))}
          </ul>
        </section>
      )}
    </aside>
  );
}

function NamedNote({ id }: { id: string }): VNode {
  const { data } = useAnswer("getMemory", { id });
  return <NoteLinks notes={data ? [data] : []} />;
}
