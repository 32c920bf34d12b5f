import type { VNode } from "preact";
import { type Answer, useAnswer } from "../answers.js";
import type { Input, Output } from "../api.js";
import { isFiltered } from "../parts/filters.js";
import { More, pagesOf } from "../parts/more.js";
import { Empty, Loaded, Notice } from "../parts/states.js";
import type { Params } from "../route.js";
import { Hit } from "./hit.js";

export const PAGE = 20;
const MOST_PAGES = 10;

interface Props {
  input: Input<"search">;
  params: Params;
}

export function Results({ first, ...props }: Props & { first: Answer<Output<"search">> }): VNode {
  return (
    <Loaded answer={first}>
      {({ hits, confidence, notices, degraded }) => (
        <>
          {degraded.map((text) => (
            <Notice key={text} tone="warn" text={text} />
          ))}
          {hits.length > 0 && notices.length > 0 && <Notice text={notices.join(" ")} />}
          <p class="list-head" aria-live="polite">
            {hits.length > 0 && (
              <>
                <span>Best first</span>
                <span title="How likely the first hit is to be relevant">
                  {Math.round(100 * confidence)}% confident
                </span>
              </>
            )}
          </p>
          {hits.length === 0 && (
            <Empty icon="search" title="Nothing found">
              {isFiltered(props.params) ? "Try other words, or clear the filters." : "Try other words, or fewer."}
            </Empty>
          )}
          <Hits {...props} hits={hits} page={1} above={[]} />
        </>
      )}
    </Loaded>
  );
}

/** A deeper search may order its hits otherwise, so each page shows only those that are not `above` it. */
function Hits(props: Props & { hits: Output<"search">["hits"]; page: number; above: string[] }): VNode {
  const { input, params, hits, page, above } = props;
  const fresh = hits.filter(({ id }) => !above.includes(id));
  const hasMore = hits.length === page * PAGE && page < MOST_PAGES;
  const goesOn = hasMore && page < pagesOf(params);
  const next = useAnswer("search", goesOn ? { ...input, limit: (page + 1) * PAGE } : undefined);
  return (
    <>
      {fresh.map((hit) => (
        <Hit key={hit.id} hit={hit} query={input.query} />
      ))}
      {hasMore && !goesOn && <More />}
      {goesOn && (
        <Loaded answer={next}>
          {(deeper) => (
            <Hits {...props} hits={deeper.hits} page={page + 1} above={[...above, ...fresh.map(({ id }) => id)]} />
          )}
        </Loaded>
      )}
    </>
  );
}
