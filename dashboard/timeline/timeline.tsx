import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../answers.js";
import { dateText, shortDate } from "../format.js";
import { ENTRY_CHARS, Entry, type Memory } from "../parts/entry.js";
import { Filters, filterOf, isFiltered } from "../parts/filters.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import type { Params } from "../route.js";

const PAGE = 40;

const dayOf = ({ createdAt }: Memory): string => dateText(createdAt);

export function Timeline({ params }: { params: Params }): VNode {
  return (
    <div class="narrow">
      <Heading title="Timeline" lead="Every note by the day that it was created, superseded ones included." />
      <Filters params={params} />
      <div class="timeline">
        <Page key={JSON.stringify(params)} params={params} offset={0} />
      </div>
    </div>
  );
}

/** One page of notes, and on request the page after it. `above` is the last note of the page before. */
function Page({ params, offset, above }: { params: Params; offset: number; above?: Memory }): VNode {
  const answer = useAnswer("timeline", { ...filterOf(params), offset, limit: PAGE, textChars: ENTRY_CHARS });
  const [goesOn, setGoesOn] = useState(false);
  return (
    <Loaded answer={answer}>
      {({ memories, nextOffset }) => (
        <>
          {memories.length === 0 && offset === 0 && (
            <Empty icon="timeline" title={isFiltered(params) ? "No note passes these filters" : "No notes yet"} />
          )}
          {memories.map((memory, place) => (
            <Moment key={memory.id} memory={memory} above={memories[place - 1] ?? above} />
          ))}
          {nextOffset !== undefined &&
            (goesOn ? (
              <Page params={params} offset={nextOffset} above={memories.at(-1)} />
            ) : (
              <button type="button" class="more" onClick={() => setGoesOn(true)}>
                Show earlier
              </button>
            ))}
        </>
      )}
    </Loaded>
  );
}

function Moment({ memory, above }: { memory: Memory; above?: Memory }): VNode {
  const { createdAt } = memory;
  return (
    <div class="moment">
      {(!above || dayOf(above) !== dayOf(memory)) && (
        <h2>
          {shortDate(createdAt)}
          <small>{dateText(createdAt, { weekday: "long" })}</small>
        </h2>
      )}
      <Entry memory={memory} />
    </div>
  );
}
