import type { VNode } from "preact";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { NoteLink } from "./labels.js";

/** The notes that an agent was given, or would be, under the reason for each. */
export function ServedItems({ items: all }: Pick<Output<"moment">, "items">): VNode {
  // Several lines of one session are several items. The note is named once, under the reason for its first.
  const items = all.filter(({ id }, place) => all.findIndex((item) => item.id === id) === place);
  return (
    <dl class="served">
      {[...new Set(items.map(({ why }) => why))].map((why) => (
        <div key={why}>
          <dt>{why}</dt>
          {items
            .filter((item) => item.why === why)
            .map(({ id, title }) => (
              <dd key={id}>
                <NoteLink id={id} title={title} />
              </dd>
            ))}
        </div>
      ))}
    </dl>
  );
}

/** How often hooks gave a note to a session, such as `to 2 sessions, and by its title to 5`. Nothing if they did not. */
export function servedText(id: string, { timesServed, timesNamed }: Output<"recalled">): string | undefined {
  const [whole, named] = [timesServed?.[id], timesNamed?.[id]];
  if (!whole) return named ? `by its title to ${counted(named, "session")}` : undefined;
  return `to ${counted(whole, "session")}${named ? `, and by its title to ${named.toLocaleString()}` : ""}`;
}
