import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { change, toast } from "../answers.js";
import type { Note } from "../api.js";
import { confirmDiscard, useDraft } from "../drafts.js";
import { useAction } from "../parts/controls.js";
import { markChanges } from "../parts/highlight.js";
import { Notice } from "../parts/states.js";
import { useFocus } from "../parts/use-focus.js";
import { merge } from "./merge.js";

/** A correction that cannot be saved stays in the field. `note` is as it is now, and may change while one is typed. */
export function Editor({ note, onClose }: { note: Note; onClose(): void }): VNode {
  const field = useFocus<HTMLTextAreaElement>();
  const [base, setBase] = useState(note.text);
  const [text, setText] = useState(note.text);
  const isUnsaved = text !== base && text !== note.text;
  const hasClash = note.text !== base && text.trim() !== note.text;
  useDraft(isUnsaved);
  // The toast of a refused save says less than the notice does, and would lie over the buttons that settle it.
  useEffect(() => {
    if (hasClash) toast.set(undefined);
  }, [hasClash]);
  const save = useAction(async () => {
    if (!isUnsaved || (await change("update", { id: note.id, text, ifSha: note.sha }, "Corrected."))) onClose();
  });
  const cancel = (): void => {
    if (!isUnsaved || confirmDiscard()) onClose();
  };
  const keepBoth = (): void => {
    setText(merge(base, note.text, text));
    setBase(note.text);
    field.current?.focus();
  };
  return (
    <div class="editor">
      {hasClash && (
        <>
          <Notice
            tone="warn"
            text="The file changed while you were typing. This is what it says now, above your draft."
          />
          <pre class="theirs">{markChanges(note.text, base)}</pre>
        </>
      )}
      <textarea
        ref={field}
        aria-label="The note's text"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === "Enter" && (ctrlKey || metaKey) && !hasClash) void save.run();
          if (key === "Escape") cancel();
        }}
      />
      <div class="buttons">
        {hasClash && (
          <button type="button" class="primary" onClick={keepBoth}>
            Keep both
          </button>
        )}
        <button type="button" class={hasClash ? undefined : "primary"} aria-disabled={save.isBusy} onClick={save.run}>
          {hasClash ? "Save mine alone" : "Save"}
        </button>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
        <small class="muted">
          {hasClash ? "Keeping both joins them in the field, for you to check." : "The present version is kept."}
        </small>
      </div>
    </div>
  );
}
