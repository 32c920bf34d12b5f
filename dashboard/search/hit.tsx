import type { VNode } from "preact";
import type { Output } from "../api.js";
import { highlighter } from "../parts/highlight.js";
import { Byline, Tags } from "../parts/labels.js";
import { Markdown } from "../parts/markdown.js";
import { hrefOf, noteHref } from "../route.js";
import { Ranking } from "./ranking.js";

export function Hit({ hit, query }: { hit: Output<"search">["hits"][number]; query: string }): VNode {
  const { id, title, text, createdAt, tags, file, line, score, explain = {}, outdatedBy } = hit;
  return (
    <article class="entry">
      <h3>
        <a href={hrefOf("note", { id, q: query })}>{highlighter(query)(title.replaceAll("`", ""))}</a>
      </h3>
      <Byline of={hit} time={createdAt}>
        {outdatedBy && (
          <a class="flag" href={noteHref(outdatedBy)}>
            possibly outdated
          </a>
        )}
        <Tags tags={tags} />
      </Byline>
      <Markdown text={text} title={title} query={query} />
      <Ranking score={score} explain={explain} place={`${file}:${line}`} />
    </article>
  );
}
