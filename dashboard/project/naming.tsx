import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { refresh, toast } from "../answers.js";
import { call, type Project, type Reply } from "../api.js";
import { mayLeave } from "../drafts.js";
import { useAction } from "../parts/controls.js";
import { Dialog } from "../parts/layout.js";
import { Notice } from "../parts/states.js";

/** Renames a project, or merges it into another. Its old name goes on meaning it, so the page then follows by itself. */
export function Naming({ project: { name: from }, all }: { project: Project; all: Project[] }): VNode {
  const [asked, ask] = useState<"rename" | "merge">();
  const others = all.filter(({ name }) => name !== from);
  const close = (): void => ask(undefined);
  return (
    <div class="buttons">
      <button type="button" onClick={() => mayLeave() && ask("rename")}>
        Rename
      </button>
      {others.length > 0 && (
        <button type="button" onClick={() => mayLeave() && ask("merge")}>
          Merge
        </button>
      )}
      {asked === "rename" && (
        <Question
          title={`Rename ${from}`}
          verb="Rename it"
          send={(to) => call("renameProject", { from, to })}
          onClose={close}
        >
          <p>No note is rewritten, and the old name goes on meaning this project.</p>
          <input name="name" aria-label="New name" defaultValue={from} required autocomplete="off" />
        </Question>
      )}
      {asked === "merge" && (
        <Question
          title={`Merge ${from}`}
          verb="Merge them"
          send={(into) => call("mergeProjects", { from, into })}
          onClose={close}
        >
          <p>
            Its sessions and lessons become part of the other project, and a token for either then sees both. This
            cannot be undone from the dashboard.
          </p>
          <select name="name" aria-label="Merge into" required>
            <option value="">Choose a project</option>
            {others.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Question>
      )}
    </div>
  );
}

interface QuestionProps {
  title: string;
  verb: string;
  send(name: string): Promise<Reply<"renameProject">>;
  onClose(): void;
  /** With a field called `name`. */
  children: ComponentChildren;
}

/** A refusal is shown here, since the dialog would cover a toast. */
function Question({ title, verb, send, onClose, children }: QuestionProps): VNode {
  const [refusal, setRefusal] = useState<string>();
  const submit = useAction(async (form: HTMLFormElement) => {
    const { data, error } = await send(String(new FormData(form).get("name")).trim());
    if (!data) return setRefusal(error.message.replace(/^to: /, "For the new name, "));
    toast.set({ text: `It is now ${data.name}.` });
    onClose();
    refresh();
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit.run(event.currentTarget);
        }}
      >
        {children}
        {refusal && <Notice tone="bad" text={refusal} />}
        <div class="buttons">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-disabled={submit.isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
