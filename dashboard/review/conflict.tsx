import type { VNode } from "preact";
import { change } from "../answers.js";
import type { Output } from "../api.js";
import { dateText } from "../format.js";
import { Action } from "../parts/controls.js";
import { markChanges } from "../parts/highlight.js";
import { Byline, NoteLink } from "../parts/labels.js";

export function Conflict(conflict: Output<"conflicts">["conflicts"][number]): VNode {
  const { id, type, scope } = conflict;
  const settle = (keep: "older" | "newer" | "both"): Promise<boolean> => change("settle", { id, keep }, "Settled.");
  return (
    <article class="card decision">
      <Byline of={{ kind: type === "outdated" ? "a value has changed" : type, project: scope.project }} />
      <div class="sides">
        {(["older", "newer"] as const).map((side) => (
          <section key={side}>
            <small class="muted">{dateText(conflict[side].day)}</small>
            <p class="statement">
              {markChanges(conflict[side].text, conflict[side === "older" ? "newer" : "older"].text)}
            </p>
            <NoteLink id={conflict[side].note} title={conflict[side].title} />
            <Action run={() => settle(side)} class={side === "newer" && type === "outdated" ? "primary" : undefined}>
              Keep the {side}
            </Action>
          </section>
        ))}
      </div>
      <Action run={() => settle("both")} class="quiet">
        Both are true
      </Action>
    </article>
  );
}
