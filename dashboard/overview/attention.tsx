import type { ComponentChildren, VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { Icon } from "../parts/icon.js";
import { NoteLinks } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";
import type { Waiting } from "../review/review.js";
import { hrefOf } from "../route.js";

const LISTED = 8;

/** What is broken, then what waits for a decision, then what could be better. */
export function Attention({ waiting, status }: { waiting: Waiting; status?: Output<"status"> }): VNode {
  const health = useAnswer("health", { limit: LISTED });
  const { attention = [], problems = [] } = status ?? {};
  return (
    <Panel title="Needs attention">
      <Loaded answer={health}>
        {({ gaps, disliked, stale }) => {
          const counts = [attention.length, ...Object.values(waiting), gaps.count, disliked.count, stale.count];
          if (counts.every((count) => count === 0)) return <Empty icon="check" title="Nothing needs you" />;
          return (
            <div class="attention">
              {attention.map((text) => (
                <Notice key={text} tone="warn" text={text} />
              ))}
              <Queue tab="conflicts" count={waiting.conflicts} noun="conflict" rest="to settle" />
              <Queue tab="candidates" count={waiting.candidates} noun="candidate" rest="to accept or reject" />
              <Finding count={problems.length} noun="file" rest="not read in full">
                <ul>
                  {problems.slice(0, LISTED).map(({ path, message }) => (
                    <li key={path + message}>
                      <code>{path}</code> {message}
                    </li>
                  ))}
                </ul>
              </Finding>
              <Finding count={gaps.count} noun="question" rest="that found nothing">
                <ul>
                  {gaps.questions.map(({ query }) => (
                    <li key={query}>
                      <a href={hrefOf("search", { q: query })}>{query}</a>
                    </li>
                  ))}
                </ul>
              </Finding>
              <Finding count={disliked.count} noun="note" rest="marked unhelpful">
                <NoteLinks notes={disliked.notes} />
              </Finding>
              <Finding count={stale.count} noun="note" rest="unused for 90 days">
                <NoteLinks notes={stale.notes} />
              </Finding>
            </div>
          );
        }}
      </Loaded>
    </Panel>
  );
}

interface Counted {
  count: number;
  noun: string;
  rest: string;
}

function Line({ count, noun, rest }: Counted): VNode {
  return (
    <span>
      <b>{counted(count, noun)}</b> {rest}
    </span>
  );
}

function Queue({ tab, ...line }: Counted & { tab: string }): VNode | null {
  if (line.count === 0) return null;
  return (
    <a class="queue-link" href={hrefOf("review", { tab })}>
      <Line {...line} />
      <Icon name="arrow" />
    </a>
  );
}

function Finding({ children, ...line }: Counted & { children: ComponentChildren }): VNode | null {
  if (line.count === 0) return null;
  return (
    <details>
      <summary>
        <Line {...line} />
      </summary>
      {children}
    </details>
  );
}
