import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { Segments } from "../parts/controls.js";
import { ENTRY_CHARS, Entry } from "../parts/entry.js";
import { Filters, filterOf, isFiltered } from "../parts/filters.js";
import { Icon } from "../parts/icon.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";
import { useFocus } from "../parts/use-focus.js";
import { type Params, setParams } from "../route.js";
import { Hit } from "./hit.js";

const MODES = { hybrid: "Words and meaning", keyword: "Words", semantic: "Meaning" };
const PAGE = 20;
const MOST_HITS = 200;
const TYPING = { delayMs: 120 };

const isMode = (name = ""): name is keyof typeof MODES => Object.hasOwn(MODES, name);

export function Search({ params }: { params: Params }): VNode {
  const field = useFocus<HTMLInputElement>();
  const [limit, setLimit] = useState(PAGE);
  const query = params.q?.trim();
  const mode = isMode(params.mode) ? params.mode : "hybrid";
  const input = query ? { ...filterOf(params), query, mode, limit, explain: true, tentative: true } : undefined;
  const found = useAnswer("search", input, TYPING);
  return (
    <search class="narrow" onKeyDown={walkResults}>
      <Heading title="Search">
        <Segments
          label="Match by"
          options={Object.entries(MODES)}
          value={mode}
          onChoose={(mode) => setParams({ mode })}
        />
      </Heading>
      <label class="search-box" data-busy={found.isLoading}>
        <Icon name="search" />
        <input
          ref={field}
          type="search"
          aria-label="Search"
          placeholder={'Ask a question, or use "a phrase" and -word'}
          value={params.q ?? ""}
          onInput={(event) => {
            setLimit(PAGE);
            setParams({ q: event.currentTarget.value });
          }}
        />
      </label>
      <Filters params={params} />
      {query ? (
        <Loaded answer={found}>{(result) => <Results result={result} query={query} params={params} />}</Loaded>
      ) : (
        <Newest params={params} />
      )}
      {found.data?.hits.length === limit && limit < MOST_HITS && (
        <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </search>
  );
}

function Results({ result, query, params }: { result: Output<"search">; query: string; params: Params }): VNode {
  const { hits, confidence, notices, degraded } = result;
  return (
    <>
      {degraded.map((text) => (
        <Notice key={text} tone="warn" text={text} />
      ))}
      {hits.length > 0 && notices.length > 0 && <Notice text={notices.join(" ")} />}
      <p class="list-head" aria-live="polite">
        {hits.length > 0 && (
          <>
            <span>{counted(hits.length, "note")}, best first</span>
            <span title="How likely the first hit is to be relevant">{Math.round(100 * confidence)}% confident</span>
          </>
        )}
      </p>
      {hits.length === 0 && (
        <Empty icon="search" title="Nothing found">
          {isFiltered(params) ? "Try other words, or clear the filters." : "Try other words, or fewer."}
        </Empty>
      )}
      {hits.map((hit) => (
        <Hit key={hit.id} hit={hit} query={query} />
      ))}
    </>
  );
}

function Newest({ params }: { params: Params }): VNode {
  const input = { ...filterOf(params), limit: 6, textChars: ENTRY_CHARS, includeSuperseded: false };
  return (
    <Loaded answer={useAnswer("timeline", input)}>
      {({ memories }) =>
        memories.length === 0 ? (
          <Empty icon="search" title={isFiltered(params) ? "No note passes these filters" : "Nothing to search yet"} />
        ) : (
          <>
            <p class="list-head">The newest notes</p>
            {memories.map((memory) => (
              <Entry key={memory.id} memory={memory} isDated />
            ))}
          </>
        )
      }
    </Loaded>
  );
}

/** The arrow keys move between the search box and the titles below it. */
function walkResults(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll<HTMLElement>("[type=search], .entry h3 a")];
  const place = stops.findIndex((stop) => stop.matches(":focus"));
  if (step === undefined || place < 0 || event.isComposing) return;
  event.preventDefault();
  stops[place + step]?.focus();
}
