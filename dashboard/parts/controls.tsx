import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";

/** Work that cannot be started a second time until it is done. */
export function useAction<Args extends unknown[]>(
  work: (...args: Args) => Promise<unknown>,
): { run(...args: Args): Promise<void>; isBusy: boolean } {
  const [isBusy, setBusy] = useState(false);
  // State is seen only after the next render, which a second key press may come before.
  const isRunning = useRef(false);
  const run = async (...args: Args): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    await work(...args);
    isRunning.current = false;
    setBusy(false);
  };
  return { run, isBusy };
}

/**
 * A button that changes something. It ignores the second click of a double click, which was aimed at whatever stood
 * there before. While busy it is not `disabled`, which would lose the focus.
 */
export function Action(props: { run(): Promise<unknown>; class?: string; children: ComponentChildren }): VNode {
  const { run, isBusy } = useAction(props.run);
  return (
    <button type="button" class={props.class} aria-disabled={isBusy} onClick={({ detail }) => detail < 2 && run()}>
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
