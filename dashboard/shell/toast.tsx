import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { toast } from "../answers.js";
import { Sentence } from "../parts/states.js";

/** The outcome of the latest change. The region is always there, or screen readers would not announce it. */
export function Toast(): VNode {
  const shown = toast.use();
  useEffect(() => {
    const timer = setTimeout(() => toast.set(undefined), shown?.isFailure ? 10_000 : 4000);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class={shown.isFailure ? "toast failed" : "toast"}>
          <Sentence text={shown.text} />
        </p>
      )}
    </div>
  );
}
