import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** A button that takes no second press until its work is done. It is not `disabled`, which would lose the focus. */
export function Action(props: { run(): Promise<unknown>; class?: string; children: ComponentChildren }): VNode {
  const [isBusy, setBusy] = useState(false);
  const press = async (): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    await props.run();
    setBusy(false);
  };
  return (
    <button type="button" class={props.class} aria-disabled={isBusy} onClick={press}>
      {props.children}
    </button>
  );
}

/** One choice among a few, given as values and their labels. */
export function Segments(props: {
  label: string;
  options: [value: string, label: ComponentChildren][];
  value: string;
  onChoose(value: string): void;
}): VNode {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChoose(value)}>
          <span>{label}</span>
        </button>
      ))}
    </fieldset>
  );
}
