import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { change, useAnswer } from "../answers.js";
import type { Note } from "../api.js";
import { counted } from "../format.js";
import { Action } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Dialog } from "../parts/layout.js";
import { Sentence } from "../parts/sentence.js";
import { Loaded } from "../parts/states.js";

/** The API cuts a text about here, and saving a part would lose the rest. */
const WHOLE_TEXT_CHARS = 99_000;

interface Props {
  note: Pick<Note, "id" | "title" | "pinned" | "editable" | "text">;
  onEdit(): void;
  onForgotten(): void;
}

export function Actions({ note, onEdit, onForgotten }: Props): VNode {
  const { id, title, pinned, editable, text } = note;
  const [isAsking, setAsking] = useState(false);
  const pin = (): Promise<unknown> =>
    change("update", { id, pinned: !pinned }, pinned ? "Unpinned." : "Pinned. It now leads its project's context.");
  const forget = async (): Promise<void> => {
    setAsking(false);
    if (await change("forget", { id })) onForgotten();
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
      <button type="button" onClick={() => setAsking(true)}>
        <Icon name="forget" /> Forget
      </button>
      {isAsking && <ForgetQuestion id={id} title={title} forget={forget} onClose={() => setAsking(false)} />}
    </div>
  );
}

/** It cannot be answered with yes until it has said all that would go. */
function ForgetQuestion(props: { id: string; title: string; forget(): Promise<void>; onClose(): void }): VNode {
  const { id, title, forget, onClose } = props;
  const answer = useAnswer("note", { id });
  return (
    <Dialog title="Forget this note?" onClose={onClose}>
      <p>
        <b>
          <Sentence text={title} />
        </b>
      </p>
      <p>
        It leaves recall, along with the lines of digests and distilled pages that repeat it, and no job brings it back.
        Its file stays, and you can undo this under Review.
      </p>
      <Loaded answer={answer}>
        {({ forgottenWith }) =>
          forgottenWith.length > 0 && (
            <section class="along">
              <b>This also forgets {counted(forgottenWith.length, "note")} promoted from it:</b>
              <ul>
                {forgottenWith.map((other) => (
                  <li key={other.id}>
                    <Sentence text={other.title} />
                  </li>
                ))}
              </ul>
            </section>
          )
        }
      </Loaded>
      <div class="buttons">
        <button type="button" onClick={onClose}>
          Keep it
        </button>
        {answer.data && (
          <Action run={forget} class="danger">
            Forget it
          </Action>
        )}
      </div>
    </Dialog>
  );
}
