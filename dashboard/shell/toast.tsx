import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { toast } from "../answers.js";
import { Action } from "../parts/controls.js";
import { Message } from "../parts/sentence.js";

/** The region is always there, or screen readers would not announce it. */
export function Toast(): VNode {
  const shown = toast.use();
  useEffect(() => {
    const timer = setTimeout(() => toast.set(undefined), shown?.isFailure || shown?.undo ? 10_000 : 4000);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class={shown.isFailure ? "toast failed" : "toast"}>
          <Message text={shown.text} />
          {shown.undo && <Action run={shown.undo}>Undo</Action>}
        </p>
      )}
    </div>
  );
}
