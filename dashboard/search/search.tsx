import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import { Segments } from "../parts/controls.js";
import { ENTRY_CHARS, Entry } from "../parts/entry.js";
import { Filters, filterOf, isFiltered } from "../parts/filters.js";
import { Icon } from "../parts/icon.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { useFocus } from "../parts/use-focus.js";
import { hrefOf, type Params, setParams } from "../route.js";
import { PAGE, Results } from "./results.js";

const MODES = { hybrid: "Words and meaning", keyword: "Words", semantic: "Meaning" };
const TYPING = { delayMs: 120 };

const isMode = (name = ""): name is keyof typeof MODES => Object.hasOwn(MODES, name);

export function Search({ params }: { params: Params }): VNode {
  const field = useFocus<HTMLInputElement>();
  const query = params.q?.trim();
  const mode = isMode(params.mode) ? params.mode : "hybrid";
  const input = query ? { ...filterOf(params), query, mode, limit: PAGE, explain: true, tentative: true } : undefined;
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
          onInput={(event) => setParams({ q: event.currentTarget.value })}
        />
      </label>
      <Filters params={params} />
      {input ? <Results first={found} input={input} params={params} /> : <Newest params={params} />}
    </search>
  );
}

function Newest({ params }: { params: Params }): VNode {
  const input = { ...filterOf(params), limit: 6, textChars: ENTRY_CHARS, includeSuperseded: false };
  return (
    <Loaded answer={useAnswer("timeline", input)}>
      {({ memories, nextOffset }) =>
        memories.length === 0 ? (
          <Empty icon="search" title={isFiltered(params) ? "No note passes these filters" : "Nothing to search yet"} />
        ) : (
          <>
            <p class="list-head">The newest notes</p>
            {memories.map((memory) => (
              <Entry key={memory.id} memory={memory} isDated />
            ))}
            {nextOffset !== undefined && (
              <a class="onward" href={hrefOf("timeline", { ...params, mode: undefined })}>
                See them all in the timeline
              </a>
            )}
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
