import type { ComponentChildren, VNode } from "preact";
import { type Answer, useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { Icon } from "../parts/icon.js";
import { NoteLinks, When } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { Message } from "../parts/sentence.js";
import { Empty, Loaded, Notice, Skeleton } from "../parts/states.js";
import type { Waiting } from "../review/waiting.js";
import { hrefOf } from "../route.js";

const LISTED = 8;
/** What could be better is not urgent, and finding it reads the record of every session that was served. */
const SLOWLY = { everyMs: 60_000 };

/** What is broken, then what waits for a decision, then what could be better. What it could not look at, it says. */
export function Attention({ waiting, status }: { waiting: Waiting; status: Answer<Output<"status">> }): VNode {
  const health = useAnswer("health", { limit: LISTED }, SLOWLY);
  // A scoped token is never told the status, and can do nothing about it.
  const isScoped = status.error?.code === "forbidden";
  const problems = isScoped ? [] : status.data?.health;
  const failure = (isScoped ? undefined : status.error) ?? waiting.error;
  return (
    <Panel title="Needs attention">
      <Loaded answer={health}>
        {({ gaps, disliked, stale }) => {
          const { candidates, conflicts } = waiting;
          const counts = [problems?.length, candidates, conflicts, gaps.count, disliked.count, stale.count];
          const isWell = !failure && !health.error && counts.every((count) => count === 0);
          if (isWell) return <Empty icon="check" title="Nothing needs you" />;
          return (
            <div class="attention">
              {failure && !health.error && (
                <Notice tone="bad" text={`Its health could not be read. ${failure.message}`} />
              )}
              {!failure && counts.includes(undefined) && <Skeleton />}
              {problems?.map((problem) => (
                <Problem key={problem.message} {...problem} />
              ))}
              <Queue tab="conflicts" count={conflicts ?? 0} noun="conflict" rest="to settle" />
              <Queue tab="candidates" count={candidates ?? 0} noun="candidate" rest="to accept or reject" />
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

function Problem({ severity, message, details = [], command, since }: Output<"status">["health"][number]): VNode {
  return (
    <Notice tone={severity === "fault" ? "bad" : "warn"} text={message}>
      <div class="particulars">
        {details.slice(0, LISTED).map((line) => (
          <small key={line}>
            <Message text={line} />
          </small>
        ))}
        {details.length > LISTED && <small>And {details.length - LISTED} more.</small>}
        {since && (
          <small class="muted">
            Since <When time={since} />
          </small>
        )}
        {command && <code class="command">{command}</code>}
      </div>
    </Notice>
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
