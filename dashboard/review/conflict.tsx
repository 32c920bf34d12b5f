import type { VNode } from "preact";
import { change } from "../answers.js";
import type { Output } from "../api.js";
import { dateText } from "../format.js";
import { Action } from "../parts/controls.js";
import { markChanges } from "../parts/highlight.js";
import { Byline, NoteLink } from "../parts/labels.js";
import type { Decided } from "./queue.js";

const KEPT = { older: "The older is kept.", newer: "The newer is kept.", both: "Both are kept." };

export function Conflict(props: { conflict: Output<"conflicts">["conflicts"][number]; decided: Decided }): VNode {
  const { conflict, decided } = props;
  const { id, type, scope, mayChange } = conflict;
  const settle = async (keep: keyof typeof KEPT): Promise<void> => {
    const run = (await change("settle", { id, keep }))?.run;
    if (run) decided({ text: KEPT[keep], undo: () => change("revert", { run }) });
  };
  return (
    <>
      <Byline of={{ kind: type === "outdated" ? "a value has changed" : type, project: scope.project }} />
      <div class="sides">
        {(["older", "newer"] as const).map((side) => (
          <section key={side}>
            <small class="muted">{dateText(conflict[side].day)}</small>
            <p class="statement">
              {markChanges(conflict[side].text, conflict[side === "older" ? "newer" : "older"].text)}
            </p>
            <NoteLink id={conflict[side].note} title={conflict[side].title} />
            {mayChange && (
              <Action run={() => settle(side)} class={side === "newer" && type === "outdated" ? "primary" : undefined}>
                Keep the {side}
              </Action>
            )}
          </section>
        ))}
      </div>
      {mayChange && (
        <Action run={() => settle("both")} class="quiet">
          Both are true
        </Action>
      )}
    </>
  );
}
