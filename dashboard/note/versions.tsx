import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { change, useAnswer } from "../answers.js";
import type { Note, Output } from "../api.js";
import { instantText } from "../format.js";
import { Action } from "../parts/controls.js";
import { markChanges } from "../parts/highlight.js";
import { Loaded } from "../parts/states.js";

/** A note's versions, newest first, and what the chosen one changed. */
export function Versions({ note }: { note: Note }): VNode {
  return (
    <Loaded answer={useAnswer("versions", { id: note.id })}>
      {({ versions }) => <History key={versions.length} note={note} versions={versions.toReversed()} />}
    </Loaded>
  );
}

function History({ note, versions }: { note: Note; versions: Output<"versions">["versions"] }): VNode {
  const { id, mayChange, editable } = note;
  const [chosen, choose] = useState(0);
  const [to, from] = versions.slice(chosen).flatMap(({ sha }) => sha ?? []);
  const difference = useAnswer("difference", { id, to, from });
  return (
    <div class="versions">
      <ol>
        {versions.map(({ time, sha, actor }, place) => (
          <li key={place}>
            <button type="button" disabled={!sha} aria-pressed={place === chosen} onClick={() => choose(place)}>
              <time dateTime={time}>{instantText(time)}</time>
              <span class="muted">{actor ? `by ${actor}` : "on disk"}</span>
              <code>{sha?.slice(0, 8) ?? "removed"}</code>
            </button>
          </li>
        ))}
      </ol>
      <Loaded answer={difference}>{({ diff }) => <Difference diff={diff} />}</Loaded>
      {mayChange && editable && to !== note.sha && (
        <div class="buttons">
          <Action run={() => change("bringBack", { id, version: to }, "Restored.")}>Restore this version</Action>
          <small class="muted">The present one is kept.</small>
        </div>
      )}
    </div>
  );
}

function Difference({ diff }: { diff: string }): VNode {
  const lines = diff.trimEnd().split("\n");
  return (
    <div class="diff">
      {lines.map((line, place) => {
        if (line.startsWith("@@")) return place > 0 && <hr key={place} />;
        if (line.startsWith("+")) return <ins key={place}>{changedWords(lines, place, -1)}</ins>;
        if (line.startsWith("-")) return <del key={place}>{changedWords(lines, place, 1)}</del>;
        return <div key={place}>{line.replace(/^ /, "")}</div>;
      })}
    </div>
  );
}

/** Where one line took the place of one other, a `step` away, the words that differ are marked. */
function changedWords(lines: string[], place: number, step: number): ComponentChildren {
  const [outer, own = "", other = "", beyond] = [-1, 0, 1, 2].map((steps) => lines[place + steps * step]);
  const isSwap = other[0] === (step > 0 ? "+" : "-") && outer?.[0] !== own[0] && beyond?.[0] !== other[0];
  return isSwap ? markChanges(own.slice(1), other.slice(1)) : own.slice(1);
}
