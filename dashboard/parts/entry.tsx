import type { ComponentChildren, VNode } from "preact";
import type { Output } from "../api.js";
import { Byline, NoteLink } from "./labels.js";
import { Markdown } from "./markdown.js";

export type Memory = Output<"getMemory">;

/** How much of its text an entry has room for. */
export const ENTRY_CHARS = 400;

/** A note in a list. */
export function Entry(props: { memory: Memory; isDated?: boolean; children?: ComponentChildren }): VNode {
  const { id, file, title, text, tier, status, pinned, createdAt } = props.memory;
  return (
    <article class="entry" data-tier={tier}>
      <h3>{status === "forgotten" ? title : <NoteLink id={id} title={title} />}</h3>
      <Byline of={props.memory} time={props.isDated ? createdAt : undefined}>
        {!tier && <span>{file}</span>}
        {pinned && <span>pinned</span>}
        {status !== "active" && <span class="flag">{status}</span>}
      </Byline>
      {text !== title && <Markdown text={text.slice(0, ENTRY_CHARS)} title={title} />}
      {props.children}
    </article>
  );
}
