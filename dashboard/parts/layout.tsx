import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Sentence } from "./sentence.js";

/** A view's heading, which also names the browser's tab. */
export function Heading(props: { title: string; lead?: ComponentChildren; children?: ComponentChildren }): VNode {
  const { title, lead, children } = props;
  useLayoutEffect(() => {
    document.title = `${title.replaceAll("`", "")} · Stillroom`;
  }, [title]);
  return (
    <header class="heading">
      <div>
        <h1>
          <Sentence text={title} />
        </h1>
        {lead && <div class="lead">{lead}</div>}
      </div>
      {children}
    </header>
  );
}

export function Panel(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="card panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

/** A modal question, open for as long as it is drawn. */
export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to what opened it, which removing alone does not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      {props.children}
    </dialog>
  );
}

/** Names and their values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
