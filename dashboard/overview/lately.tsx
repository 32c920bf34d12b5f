import type { VNode } from "preact";
import { LIVE, useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted, dollarText } from "../format.js";
import { NoteLink, When } from "../parts/labels.js";
import { Facts, Panel } from "../parts/layout.js";
import { NoModel } from "../parts/no-model.js";
import { Command, Sentence } from "../parts/sentence.js";
import { ServedItems } from "../parts/served.js";
import { Loaded } from "../parts/states.js";

type Served = Output<"recalled">["sessions"][number];

const SESSIONS = 6;

const MOMENTS: Record<Served["moments"][number]["event"], string> = {
  "session-start": "At its start",
  "subagent-start": "To a subagent",
  prompt: "On a prompt",
  "before-tool": "Before a command or an edit",
  "after-failure": "After a failure",
};

/** What hooks gave the latest sessions. */
export function Lately(): VNode {
  return (
    <Panel title="Served lately">
      <Loaded answer={useAnswer("recalled", { limit: SESSIONS }, LIVE)}>
        {({ sessions }) =>
          sessions.length === 0 ? (
            <p class="muted">
              No session has been given anything in the last 30 days. Hooks do that, once an agent is connected:
              <Command args="connect" />
            </p>
          ) : (
            sessions.map((session) => <Session key={session.sessionId} {...session} />)
          )
        }
      </Loaded>
    </Panel>
  );
}

function Session({ sessionId, project, title, digest, chars, moments }: Served): VNode {
  const last = moments.at(-1);
  return (
    <details class="served-session">
      <summary>
        <b>
          <Sentence text={title ?? `Session ${sessionId.slice(0, 8)}`} />
        </b>
        <span class="byline">
          {project && <span>{project}</span>}
          {last && <When time={last.time} />}
          <span>{counted(new Set(moments.flatMap(({ items }) => items.map(({ id }) => id))).size, "note")}</span>
          <span>{counted(chars, "character")}</span>
        </span>
      </summary>
      {moments.map(({ time, event, items }) => (
        <section key={time + event}>
          <h3>{MOMENTS[event]}</h3>
          <ServedItems items={items} />
        </section>
      ))}
      {digest && <NoteLink id={digest} title="Read the session" />}
    </details>
  );
}

/** What it has cost to have a language model read sessions, and how far it has come. */
export function ModelUse(): VNode {
  const spent = ({ tokens, costUsd }: Output<"modelUse">["today"]): string =>
    counted(tokens, "token") + (costUsd === undefined ? "" : `, ${dollarText(costUsd)}`);
  return (
    <Panel title="Language model">
      <Loaded answer={useAnswer("modelUse", {})}>
        {({ isReading, today, last30Days, total, sessions }) => (
          <>
            {(isReading || total.tokens > 0) && (
              <Facts
                of={{
                  Today: spent(today),
                  "Last 30 days": spent(last30Days),
                  "In all": spent(total),
                  "Sessions read": sessions.read.toLocaleString(),
                  "Still to read": sessions.waiting > 0 && sessions.waiting.toLocaleString(),
                  "Given up on": sessions.givenUp > 0 && sessions.givenUp.toLocaleString(),
                }}
              />
            )}
            {isReading ? (
              <small class="muted">For reading sessions. A price is shown where the model states one.</small>
            ) : (
              <NoModel />
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
