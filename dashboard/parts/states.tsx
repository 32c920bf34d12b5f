import type { ComponentChildren, VNode } from "preact";
import { type Answer, refresh } from "../answers.js";
import { Icon, type IconName } from "./icon.js";

/** An answer's data, or else that it is on its way, or why it failed. */
export function Loaded<Data>(props: { answer: Answer<Data>; children(data: Data): ComponentChildren }): VNode {
  const { data, error } = props.answer;
  if (error) {
    return (
      <Notice tone="bad" text={error.message}>
        <button type="button" onClick={refresh}>
          Try again
        </button>
      </Notice>
    );
  }
  if (data !== undefined) return <>{props.children(data)}</>;
  return (
    <div class="skeleton" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2 class="title">{props.title}</h2>
      <div>{props.children}</div>
    </div>
  );
}

export function Notice(props: { tone?: "info" | "warn" | "bad"; text: string; children?: ComponentChildren }): VNode {
  const { tone = "info", text, children } = props;
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "info" ? "info" : "warning"} />
      <p>
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

/** A message, a title or a statement, with what it has in backticks set as code. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>;
}
