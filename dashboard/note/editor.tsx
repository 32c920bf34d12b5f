import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { change } from "../answers.js";
import type { Note } from "../api.js";
import { Action } from "../parts/controls.js";
import { useFocus } from "../parts/use-focus.js";

/** A correction that cannot be saved stays in the field. */
export function Editor({ note, onClose }: { note: Note; onClose(): void }): VNode {
  const field = useFocus<HTMLTextAreaElement>();
  const [ifSha] = useState(note.sha);
  const [text, setText] = useState(note.text);
  const save = async (): Promise<void> => {
    if (text === note.text || (await change("update", { id: note.id, text, ifSha }, "Corrected."))) onClose();
  };
  return (
    <div class="editor">
      <textarea
        ref={field}
        aria-label="The note's text"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) void save();
          if (key === "Escape" && text === note.text) onClose();
        }}
      />
      <div class="buttons">
        <Action run={save} class="primary">
          Save
        </Action>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        <small class="muted">
          The present version is kept.{note.mutedLines > 0 && " Saving drops the forgotten lines from the file."}
        </small>
      </div>
    </div>
  );
}
