import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Sentence } from "./states.js";

/** A view's heading, which also names the browser's tab. */
export function Heading(props: { title: string; lead?: ComponentChildren; children?: ComponentChildren }): VNode {
  const { title, lead, children } = props;
  useEffect(() => {
    document.title = `${title} · Stillroom`;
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
