import type { VNode } from "preact";
import type { Output } from "../api.js";
import { NoteLink } from "./labels.js";

/** The notes that an agent was given, or would be, and why. */
export function ServedItems({ items }: Pick<Output<"moment">, "items">): VNode {
  return (
    <ul class="served">
      {items.map(({ id, title, why }, place) => (
        <li key={place}>
          <NoteLink id={id} title={title} /> <small class="muted">{why}</small>
        </li>
      ))}
    </ul>
  );
}
