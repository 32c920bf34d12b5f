import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Note } from "../api.js";
import { counted, dateText } from "../format.js";
import { NoteLinks, When } from "../parts/labels.js";
import { Facts } from "../parts/layout.js";
import { servedText } from "../parts/served.js";
import { hrefOf } from "../route.js";

/** What is known about a note, and what it is tied to. */
export function Related({ note }: { note: Note }): VNode {
  const { feedback, uses, expires, tenant, app, user, agent, session } = note;
  const counts = useAnswer("recalled", { counts: true }).data;
  const backlinks = note.backlinks.filter(({ id }) => !note.promotedTo.some((page) => page.id === id));
  const lists = {
    "Also replaces": note.replaces.slice(1),
    "Linked from": backlinks,
    "Links to": note.links,
    "Promoted to": note.promotedTo,
  };
  const tags = note.tags.map((tag): Chip => [`#${tag}`, hrefOf("timeline", { tag })]);
  const entities = note.entities.map(({ name }): Chip => [name, hrefOf("graph", { entity: name })]);
  return (
    <aside class="related">
      <section>
        <h2>Details</h2>
        <Facts
          of={{
            Saved: <When time={note.updatedAt} />,
            Served: counts && (servedText(note.id, counts) ?? "not lately"),
            Recalled: uses > 0 && counted(uses, "time"),
            Feedback: feedback.up + feedback.down > 0 && `${feedback.up} up, ${feedback.down} down`,
            Expires: expires && dateText(expires),
            Source: note.source,
            ...{ Tenant: tenant, App: app, User: user, Agent: agent, Session: session },
          }}
        />
        <small class="path" title={note.path}>
          {note.file}
        </small>
      </section>
      {Object.entries(lists)
        .filter(([, notes]) => notes.length > 0)
        .map(([title, notes]) => (
          <section key={title} aria-label={title}>
            <h2>{title}</h2>
            <NoteLinks notes={notes} />
          </section>
        ))}
      <Chips title="Tags" chips={tags} />
      <Chips title="In the graph" chips={entities} />
    </aside>
  );
}

type Chip = [label: string, href: string];

function Chips({ title, chips }: { title: string; chips: Chip[] }): VNode | null {
  if (chips.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <div class="chips">
        {chips.map(([label, href]) => (
          <a key={href} class="chip" href={href}>
            {label}
          </a>
        ))}
      </div>
    </section>
  );
}
