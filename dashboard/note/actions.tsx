import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { change } from "../answers.js";
import type { Note } from "../api.js";
import { Action } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";

/** The API cuts a text about here, and saving a part would lose the rest. */
const WHOLE_TEXT_CHARS = 99_000;

export function Actions({ note, onEdit, onForgotten }: { note: Note; onEdit(): void; onForgotten(): void }): VNode {
  const { id, pinned, editable, text } = note;
  const question = useRef<HTMLDialogElement>(null);
  const pin = (): Promise<boolean> =>
    change("update", { id, pinned: !pinned }, pinned ? "Unpinned." : "Pinned. It now leads its project's context.");
  const forget = async (): Promise<void> => {
    question.current?.close();
    if (await change("forget", { id }, "Forgotten.")) onForgotten();
  };
  return (
    <div class="buttons">
      {editable && text.length < WHOLE_TEXT_CHARS && (
        <button type="button" onClick={onEdit}>
          <Icon name="edit" /> Correct
        </button>
      )}
      {editable && (
        <Action run={pin} class={pinned ? "chosen" : undefined}>
          <Icon name="pin" /> {pinned ? "Unpin" : "Pin"}
        </Action>
      )}
      <button type="button" onClick={() => question.current?.showModal()}>
        <Icon name="forget" /> Forget
      </button>
      <dialog ref={question} class="card" aria-labelledby="forget-question">
        <h2 id="forget-question">Forget this note?</h2>
        <p>
          It leaves recall, along with the lines of digests and distilled pages that repeat it, and no job brings it
          back. Its file stays, and you can undo this under Review.
        </p>
        <div class="buttons">
          <button type="button" onClick={() => question.current?.close()}>
            Keep it
          </button>
          <Action run={forget} class="danger">
            Forget it
          </Action>
        </div>
      </dialog>
    </div>
  );
}
