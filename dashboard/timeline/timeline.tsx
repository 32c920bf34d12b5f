import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { dateText, shortDate } from "../format.js";
import { ENTRY_CHARS, Entry } from "../parts/entry.js";
import { Filters, filterOf, isFiltered } from "../parts/filters.js";
import { Heading } from "../parts/layout.js";
import { More, pagesOf } from "../parts/more.js";
import { Empty, Loaded } from "../parts/states.js";
import type { Params } from "../route.js";

type Memory = Output<"timeline">["memories"][number];

const PAGE = 40;

const dayOf = ({ createdAt }: Memory): string => dateText(createdAt);

export function Timeline({ params }: { params: Params }): VNode {
  return (
    <div class="narrow">
      <Heading title="Timeline" lead="Every note by the day that it was created, and what replaced what." />
      <Filters params={params} />
      <div class="timeline">
        <Page key={JSON.stringify({ ...params, pages: undefined })} params={params} number={1} above={[]} />
      </div>
    </div>
  );
}

/** One page of notes, and the pages after it. Each goes on from the last note `above`, so new notes shift nothing. */
function Page({ params, number, above }: { params: Params; number: number; above: Memory[] }): VNode {
  const filter = filterOf(params);
  const last = above.at(-1);
  const answer = useAnswer("timeline", {
    ...filter,
    to: last?.createdAt ?? filter.to,
    offset: above.filter(({ createdAt }) => createdAt === last?.createdAt).length,
    includeSuperseded: !params.current,
    limit: PAGE,
    textChars: ENTRY_CHARS,
  });
  return (
    <Loaded answer={answer}>
      {({ memories, nextOffset }) => {
        // A note that arrives may be dated the very same instant, as those that state only their day are.
        const fresh = memories.filter(({ id }) => !above.some((shown) => shown.id === id));
        return (
          <>
            {memories.length === 0 && number === 1 && (
              <Empty icon="timeline" title={isFiltered(params) ? "No note passes these filters" : "No notes yet"} />
            )}
            {fresh.map((memory, place) => (
              <Moment key={memory.id} memory={memory} above={fresh[place - 1] ?? last} />
            ))}
            {nextOffset !== undefined &&
              (number < pagesOf(params) ? (
                <Page params={params} number={number + 1} above={[...above, ...fresh]} />
              ) : (
                <More label="Show earlier" />
              ))}
          </>
        );
      }}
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
