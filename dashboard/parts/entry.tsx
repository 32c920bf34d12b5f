import type { ComponentChildren, VNode } from "preact";
import type { Output } from "../api.js";
import { Byline, NoteLink, Replacements, type Replacing, Tags } from "./labels.js";
import { Markdown } from "./markdown.js";
import { Sentence } from "./sentence.js";

type Listed = Output<"getMemory"> & Replacing;

/** How much of its text an entry has room for. */
export const ENTRY_CHARS = 400;

/** A note in a list. */
export function Entry(props: { memory: Listed; isDated?: boolean; children?: ComponentChildren }): VNode {
  const { id, file, title, text, tier, status, pinned, tags, createdAt } = props.memory;
  return (
    <article class="entry" data-tier={tier}>
      <h3>{status === "forgotten" ? <Sentence text={title} /> : <NoteLink id={id} title={title} />}</h3>
      <Byline of={props.memory} time={props.isDated ? createdAt : undefined}>
        {!tier && <span>{file}</span>}
        {pinned && <span>pinned</span>}
        {status !== "active" && <span class="flag">{status}</span>}
        <Tags tags={tags} />
      </Byline>
      {text !== title && <Markdown text={text.slice(0, ENTRY_CHARS)} title={title} />}
      <Replacements of={props.memory} />
      {props.children}
    </article>
  );
}
