import type { ComponentChildren, VNode } from "preact";
import { type Answer, refresh } from "../answers.js";
import { Icon, type IconName } from "./icon.js";
import { Message } from "./sentence.js";

/** An answer's data, or else that it is on its way. A failure is shown above whatever came before it. */
export function Loaded<Data>(props: { answer: Answer<Data>; children(data: Data): ComponentChildren }): VNode {
  const { data, error } = props.answer;
  return (
    <>
      {error && (
        <Notice tone="bad" text={error.message}>
          <button type="button" onClick={refresh}>
            Try again
          </button>
        </Notice>
      )}
      {data !== undefined && props.children(data)}
      {data === undefined && !error && <Skeleton />}
    </>
  );
}

export function Skeleton(): VNode {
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
        <Message text={text} />
      </p>
      {children}
    </div>
  );
}
