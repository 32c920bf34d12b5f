import type { ComponentChildren, VNode } from "preact";
import type { Output } from "../api.js";
import { Byline, NoteLink, Replacements, type Replacing, Tags } from "./labels.js";
import { Markdown } from "./markdown.js";
import { Sentence } from "./sentence.js";

type Listed = Output<"getMemory"> & Replacing;

/** How much of a note's text an entry needs: enough to reach a digest's result. */
export const ENTRY_CHARS = 1000;
const SHOWN_CHARS = 400;

/** A digest opens with its goal, which its title has told already. What came of it is the news. */
function excerptOf({ tier, text }: Listed): string {
  const result = tier === "session" ? /^- Result: (.+)/m.exec(text)?.[1] : undefined;
  // A second goal means that the result answers a later request than the title's.
  const isLater = (text.match(/^- Goal: /gm)?.length ?? 0) > 1;
  return (result ? `${isLater ? "Later: " : ""}${result}` : text).slice(0, SHOWN_CHARS);
}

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
      {text !== title && <Markdown text={excerptOf(props.memory)} title={title} />}
      <Replacements of={props.memory} />
      {props.children}
    </article>
  );
}
