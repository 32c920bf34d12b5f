import type { VNode } from "preact";
import { Message } from "./sentence.js";

/** Why there are few lessons, and what to do about it. */
export function NoModel(): VNode {
  return (
    <small class="muted">
      <Message text="No model reads your sessions, so little but what you state as a rule becomes a lesson. `stillroom doctor` offers to let your agent read them." />
    </small>
  );
}
